#pragma once

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/function/table_function.hpp>

#include "iceberg/table_metadata.h"

namespace tarn::engine {

/// Binds a scan of the current snapshot of `table`, for TableCatalogEntry::GetScanFunction(). Columns are
/// matched by field id, and deleted rows are left out. `entry` and `table` must outlive the statement.
duckdb::TableFunction BindTableScan(duckdb::ClientContext& context, duckdb::TableCatalogEntry& entry,
                                    const iceberg::TableMetadata& table,
                                    duckdb::unique_ptr<duckdb::FunctionData>& bind_data);

/// The table function kChosenFilesScan, which binds only while the connection has ChosenFiles.
duckdb::TableFunction ChosenFilesFunction();

/// Null unless `scan` is from BindTableScan().
const iceberg::TableMetadata* ScannedTable(const duckdb::TableFunction& scan);

/// The number under which such a scan reads one of its table's StructLeaves() as a column.
duckdb::idx_t OfferLeaf(duckdb::LogicalGet& scan, const iceberg::Field& leaf);

/// Athena's "$path", and the two columns that identify a row, under names that no query hits by accident.
duckdb::virtual_column_map_t VirtualColumns();

/// Keeps DuckDB from taking the scans of two tables of one schema for the same scan.
void KeepDistinct(duckdb::TableFunction& scan);

}  // namespace tarn::engine
