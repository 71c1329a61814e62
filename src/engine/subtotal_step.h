#pragma once

namespace duckdb {
class DatabaseInstance;
}  // namespace duckdb

namespace tarn::engine {

/// Puts Subtotals before a GROUP BY of one key over a lake's table, if it only counts, adds whole numbers, or
/// finds the least or most of those or of times. DuckDB would hash each row's key, unless its dictionary is
/// small, and an hour of logs has tens of thousands of addresses.
void SubtotalBeforeGrouping(duckdb::DatabaseInstance& database);

}  // namespace tarn::engine
