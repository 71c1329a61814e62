#pragma once

namespace duckdb {
class DatabaseInstance;
}  // namespace duckdb

namespace tarn::engine {

/// Where a query uses only primitive fields of a table's struct, has the scan read them as columns of their
/// own. DuckDB then builds no struct, tests each dictionary entry once, and lets joins and ORDER BY skip rows
/// by them. Call it before adding a pass that hides expressions in functions.
///
/// A struct is read either way and never both, since DuckDB refuses to fetch more bytes than a row group has.
void FlattenScans(duckdb::DatabaseInstance& database);

}  // namespace tarn::engine
