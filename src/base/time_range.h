#pragma once

#include <optional>
#include <string>

#include "base/time.h"

namespace tarn {

/// From `since`, and before `until`.
struct TimeRange {
  std::optional<Micros> since;
  std::optional<Micros> until;
};

/// Each end is a time or a date, year first; "now", "today" or "yesterday", in UTC; or how long before `now`,
/// as "7d", "12 hours ago" or "now-2w". Throws kUsage, also for a range that is empty. Its messages call the
/// ends `prefix` and "since" or "until".
TimeRange ReadTimeRange(const std::optional<std::string>& since, const std::optional<std::string>& until,
                        const std::string& prefix = "--", Micros now = Now());

}  // namespace tarn
