#include "detect/live/trouble.h"

#include <algorithm>

namespace tarn::detect {

void Trouble::Note(const std::exception& failure) {
  constexpr std::int64_t kMostDoublings = 6;
  constexpr std::size_t kLongestMessage = 1000;
  retry_at = Now() + (kMicrosPerSecond << std::min(++failures, kMostDoublings));
  const auto* error = dynamic_cast<const Error*>(&failure);
  code = error == nullptr ? ErrorCode::kInternal : error->code();
  if (code == ErrorCode::kQueryFailed || code == ErrorCode::kInternal) {
    message = "its message may quote an event, so it is not kept; `tarn detect run` shows it";
    return;
  }
  message = std::string(error->what()).substr(0, kLongestMessage);
  if (!error->hint().empty()) message += "; " + error->hint();
}

}  // namespace tarn::detect
