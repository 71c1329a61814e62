#include "query/federated/federated_entry.h"

namespace tarn::query {

void ShareServers(duckdb::ClientContext&, const FederatedServers&) {}

std::unique_ptr<duckdb::CatalogEntry> MakeFederatedEntry(duckdb::SchemaCatalogEntry&,
                                                         const catalog::Warehouse&,
                                                         const catalog::TableRecord&) {
  return nullptr;
}

}  // namespace tarn::query
