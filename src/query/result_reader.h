#pragma once

#include <duckdb/main/query_result.hpp>

#include "query/result.h"

namespace tarn::query {

/// Passes a query's rows to `sink`, holding one batch at a time.
void StreamRows(duckdb::QueryResult& result, ResultSink& sink);

/// Passes the result of EXPLAIN to `sink`, one line a row.
void StreamPlan(duckdb::QueryResult& result, ResultSink& sink);

}  // namespace tarn::query
