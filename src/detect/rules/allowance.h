#pragma once

#include <cstddef>
#include <optional>

#include "base/cancel.h"
#include "base/time.h"
#include "detect/rule_set.h"
#include "detect/sigma/condition.h"

namespace tarn::detect {

/// What the reading of a set of rules may cost. By default anything, as for the owner's.
class Allowance {
 public:
  Allowance() = default;
  /// For files that a principal has sent. Throws kLimitExceeded for one that is too long.
  Allowance(const std::vector<RuleFile>& files, const CancelToken* cancel);

  /// Counts about so many bytes of memory. Throws kLimitExceeded past the bytes or the time, and kCancelled.
  void Spend(std::size_t bytes);
  /// For one more use of it, as each has a compiled copy.
  void Spend(const sigma::Condition& condition);

 private:
  std::optional<Micros> deadline_;
  const CancelToken* cancel_ = nullptr;
  std::size_t spent_ = 0;
};

}  // namespace tarn::detect
