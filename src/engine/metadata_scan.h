#pragma once

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/function/table_function.hpp>

#include "engine/metadata_tables.h"

namespace tarn::engine {

/// Binds a scan of a metadata table of `table`, for TableCatalogEntry::GetScanFunction(). The arguments must
/// outlive the statement.
duckdb::TableFunction BindMetadataScan(duckdb::TableCatalogEntry& entry, const MetadataTable& metadata,
                                       const iceberg::TableMetadata& table,
                                       duckdb::unique_ptr<duckdb::FunctionData>& bind_data);

}  // namespace tarn::engine
