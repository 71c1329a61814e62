#pragma once

#include <duckdb/main/database.hpp>
#include <duckdb/planner/expression.hpp>

namespace tarn::engine {

/// Has a condition on one text, such as an address's network or a JSON path, run once for each entry of a
/// Parquet dictionary. DuckDB does so only for what cannot fail, since it takes whole dictionaries. This
/// takes an entry when a row brings it, so it fails on no row that was filtered out.
void TestOncePerValue(duckdb::unique_ptr<duckdb::Expression>& condition);

/// The same for the conditions of each plan that no scan has taken.
void TestOncePerValue(duckdb::DatabaseInstance& database);

}  // namespace tarn::engine
