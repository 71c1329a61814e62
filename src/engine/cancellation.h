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

}  // namespace tarn::engine
