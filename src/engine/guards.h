#pragma once

#include <duckdb/function/table_function.hpp>

namespace tarn::engine {

/// In `s.kind = 'json' AND s.body->>'a' = '1'`, has the first condition keep rows from the second. DuckDB
/// runs a scan's filters on different columns in any order, and does not know of every function that it can
/// fail. So for a scan's StructLeaves(), all but a few are taken as fallible, and run after its other
/// filters.
void KeepGuardsFirst(duckdb::TableFunction& scan);

}  // namespace tarn::engine
