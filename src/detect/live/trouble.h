#pragma once

#include <cstdint>
#include <exception>
#include <string>

#include "base/error.h"
#include "base/time.h"

namespace tarn::detect {

/// Why a detector, or one of its tables, waits to be tried again.
struct Trouble {
  /// Counts it, and doubles the wait.
  void Note(const std::exception& failure);
  bool due() const { return retry_at <= Now(); }

  /// Empty for the detector as a whole.
  std::string table;
  /// 0 for a table that only was in a pass that failed.
  std::int64_t failures = 0;
  Micros retry_at = 0;
  ErrorCode code = ErrorCode::kInternal;
  /// Quotes no cell.
  std::string message;
};

}  // namespace tarn::detect
