#pragma once

#include <thread>

#include "base/cancel.h"

namespace duckdb {
class ClientContext;
}

namespace tarn::engine {

/// Passes a cancellation on to DuckDB until the thread is destroyed. It polls, because a signal handler can
/// do no more than set the token, and repeats, because DuckDB forgets an interrupt between statements.
std::jthread RelayCancellation(const CancelToken* cancel, duckdb::ClientContext& context);

/// Stops the connection's query, if it has one: other threads may be scanning for a result that nobody will
/// read.
void EndQuery(duckdb::ClientContext& context);

}  // namespace tarn::engine
