#include "query/commands/context.h"

#include "base/text.h"
#include "query/lake_catalog.h"

namespace tarn::query {

catalog::TableRecord RequireTable(StatementContext& context, const catalog::TableName& name) {
  std::optional<catalog::TableRecord> record = context.warehouse().catalog().FindTable(name);
  if (!record) throw LakeView::Of(context.duckdb()).MissingTable(name);
  return std::move(*record);
}

void RefuseSystem(const std::string& database) {
  if (EqualsIgnoreCase(database, "system"))
    throw Error(ErrorCode::kPermissionDenied, "the database `system` is Tarn's own");
}

iceberg::TableVersion RequireWritableTable(StatementContext& context, const catalog::TableName& name) {
  RefuseSystem(name.database);
  catalog::RequireManaged(RequireTable(context, name));
  std::optional<iceberg::TableVersion> version = context.warehouse().Load(name);
  if (!version) throw LakeView::Of(context.duckdb()).MissingTable(name);
  return std::move(*version);
}

}  // namespace tarn::query
