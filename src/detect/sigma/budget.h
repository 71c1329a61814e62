#pragma once

#include <cstddef>

#include "base/error.h"
#include "base/limits.h"

namespace tarn::detect::sigma {

/// Bounds what one detection may grow to through aliases, placeholders and modifiers, while it grows.
class Budget {
 public:
  /// Counts one value of this size. Throws kInvalidConfig once there are too many.
  void Spend(std::size_t bytes) {
    spent_ += kPerValue + bytes;
    if (spent_ <= kMost) return;
    throw Error(ErrorCode::kInvalidConfig,
                "with its aliases, placeholders and modifiers expanded, the detection is larger than 32 MiB",
                Hint{"split the rule, or keep a long list of indicators as a saved list of `tarn search`"});
  }

 private:
  static constexpr std::size_t kPerValue = 64;
  static constexpr std::size_t kMost = 32 * kMiB;

  std::size_t spent_ = 0;
};

}  // namespace tarn::detect::sigma
