#pragma once

#include <string_view>

#include "base/error.h"

namespace tarn::fuzz {

/// Each fuzzer defines it. It may throw any Error but kInternal; all else is a finding.
void Try(std::string_view input);

inline void Require(bool holds, const char* what) {
  if (!holds) throw Error(ErrorCode::kInternal, what);
}

/// Takes the text before the first `separator` out of `input`.
inline std::string_view TakeUntil(std::string_view& input, char separator) {
  const std::string_view part = input.substr(0, input.find(separator));
  input.remove_prefix(std::min(input.size(), part.size() + 1));
  return part;
}

}  // namespace tarn::fuzz
