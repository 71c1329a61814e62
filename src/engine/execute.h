#pragma once

#include <duckdb/main/pending_query_result.hpp>

namespace tarn::engine {

/// Runs a query until its first rows can be fetched, and throws if it fails by then.
///
/// A worker's error interrupts the other threads, and a stream that notices the interrupt first would say
/// that it was cancelled. The result of this function has the worker's error.
duckdb::unique_ptr<duckdb::QueryResult> Execute(duckdb::PendingQueryResult& query);

}  // namespace tarn::engine
