#pragma once

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <memory>

#include "catalog/warehouse.h"
#include "query/federated/servers.h"

namespace tarn::query {

/// Lets a connection's queries read `servers`, which must outlive it.
void ShareServers(duckdb::ClientContext& context, const FederatedServers& servers);

/// Shows a table of another database to DuckDB for one statement.
std::unique_ptr<duckdb::CatalogEntry> MakeFederatedEntry(duckdb::SchemaCatalogEntry& database,
                                                         const catalog::Warehouse& warehouse,
                                                         const catalog::TableRecord& record);

}  // namespace tarn::query
