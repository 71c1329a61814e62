#pragma once

#include <atomic>

#include "base/error.h"

namespace tarn {

/// Asks a running operation to stop. Cancel() may be called from any thread or from a signal handler.
class CancelToken {
 public:
  void Cancel() noexcept { cancelled_.store(true); }
  void Reset() noexcept { cancelled_.store(false); }
  bool cancelled() const noexcept { return cancelled_.load(); }

  void ThrowIfCancelled() const {
    if (cancelled()) throw Error(ErrorCode::kCancelled, "cancelled");
  }

 private:
  std::atomic<bool> cancelled_ = false;
};

}  // namespace tarn
