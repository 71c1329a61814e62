#pragma once

namespace duckdb {
class DatabaseInstance;
}  // namespace duckdb

namespace tarn::engine {

/// While a query runs, DuckDB 1.5.1 lets a join or an ORDER BY ... LIMIT tell the scans below it which rows
/// to leave out. This takes that back wherever it could change the answer: below a step such as LIMIT, which
/// would then pick other rows, and below one such as GROUP BY, whose scan may start while a Bloom filter is
/// still empty.
void ConfineEarlyFilters(duckdb::DatabaseInstance& database);

}  // namespace tarn::engine
