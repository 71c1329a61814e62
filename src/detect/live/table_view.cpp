#include "detect/live/table_view.h"

#include "query/commands/context.h"
#include "query/lake_catalog.h"
#include "query/lake_schema.h"
#include "query/rewind.h"

namespace tarn::detect {

const iceberg::TableMetadata* TableSeenBy(query::StatementContext& context, const catalog::TableName& name) {
  const duckdb::CatalogEntry* entry = query::LakeView::Of(context.duckdb()).FindUngoverned(name);
  return entry == nullptr ? nullptr : query::MetadataOf(*entry);
}

void ReadAt(query::StatementContext& context, const catalog::TableName& name,
            std::optional<std::int64_t> snapshot_id) {
  query::Rewind(*query::LakeView::Of(context.duckdb()).FindUngoverned(name), snapshot_id);
}

}  // namespace tarn::detect
