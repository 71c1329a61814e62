#include "query/define/view_entry.h"

namespace tarn::query {

std::unique_ptr<duckdb::CatalogEntry> MakeViewEntry(duckdb::SchemaCatalogEntry&, const catalog::Warehouse&,
                                                    const catalog::TableRecord&) {
  return nullptr;
}

}  // namespace tarn::query
