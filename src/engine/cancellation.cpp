#include "engine/cancellation.h"

#include <condition_variable>
#include <duckdb/main/client_context.hpp>

namespace tarn::engine {

std::jthread RelayCancellation(const CancelToken* cancel, duckdb::ClientContext& context) {
  if (cancel == nullptr) return {};
  return std::jthread([cancel, &context](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (
        !stopped.wait_for(lock, stop, std::chrono::milliseconds(20), [&] { return stop.stop_requested(); })) {
      if (cancel->cancelled()) context.Interrupt();
    }
  });
}

void EndQuery(duckdb::ClientContext& context) {
  context.Interrupt();
  context.CancelTransaction();
  context.ClearInterrupt();
}

}  // namespace tarn::engine
