#pragma once

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <memory>

#include "catalog/catalog.h"

namespace tarn::query {

/// Shows a view to DuckDB for one statement.
std::unique_ptr<duckdb::CatalogEntry> MakeViewEntry(duckdb::SchemaCatalogEntry& database,
                                                    const catalog::TableRecord& record);

}  // namespace tarn::query
