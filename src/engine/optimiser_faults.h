#pragma once

namespace duckdb {
class DatabaseInstance;
}  // namespace duckdb

namespace tarn::engine {

/// Keeps queries from the parts of DuckDB 1.5.1's optimiser that change their answers. Each has a case in
/// tests/interop/test_selects.py, by which to tell whether a later version still needs this.
void AvoidOptimiserFaults(duckdb::DatabaseInstance& database);

}  // namespace tarn::engine
