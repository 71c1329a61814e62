#include "base/time_range.h"

#include <charconv>
#include <map>

#include "base/duration.h"
#include "base/error.h"
#include "base/text.h"

namespace tarn {
namespace {

/// ParseDuration() stops at days, and at three years.
std::optional<Micros> ReadDays(std::string_view text) {
  static const std::map<std::string_view, Micros> days = {{"d", 1},   {"day", 1},    {"days", 1},
                                                          {"w", 7},   {"week", 7},   {"weeks", 7},
                                                          {"y", 365}, {"year", 365}, {"years", 365}};
  std::uint16_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  const auto unit = days.find({end, text.end()});
  if (error != std::errc() || unit == days.end()) return std::nullopt;
  return count * unit->second * kMicrosPerDay;
}

std::optional<Micros> ReadRelative(std::string_view given, Micros now) {
  std::string squeezed = ToLower(given);
  std::erase(squeezed, ' ');
  std::string_view text = squeezed;
  const Micros today = FloorDiv(now, kMicrosPerDay) * kMicrosPerDay;
  if (text == "now") return now;
  if (text == "today") return today;
  if (text == "yesterday") return today - kMicrosPerDay;
  if (text.starts_with("now-")) text.remove_prefix(3);
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.ends_with("ago")) text.remove_suffix(3);
  // A bare number may be a year, or days, or seconds.
  if (text.empty() || text.back() < 'a' || text.back() > 'z') return std::nullopt;
  if (const auto days = ReadDays(text)) return now - *days;
  if (const auto duration = ParseDuration(text)) return now - (duration->count() * kMicrosPerMilli);
  return std::nullopt;
}

Micros ReadEnd(const std::string& text, const std::string& what, Micros now) {
  if (const auto time = ParseTime(text)) return time->micros;
  if (const auto date = ParseTime(text + "T00:00:00Z")) return date->micros;
  if (const auto time = ReadRelative(text, now)) return *time;
  throw Error(ErrorCode::kUsage, what + " is not a time",
              Hint{"write it year first, as 2026-01-31 or 2026-01-31T09:00:00Z, or say how long ago, as 7d "
                   "or 12h"});
}

}  // namespace

TimeRange ReadTimeRange(const std::optional<std::string>& since, const std::optional<std::string>& until,
                        const std::string& prefix, Micros now) {
  TimeRange range;
  if (since) range.since = ReadEnd(*since, prefix + "since", now);
  if (until) range.until = ReadEnd(*until, prefix + "until", now);
  if (range.since && range.until && *range.since >= *range.until) {
    throw Error(ErrorCode::kUsage, "the range is empty: its end must come after its start",
                Hint{prefix + "until is the first time left out, so for one day give the next day's date"});
  }
  return range;
}

}  // namespace tarn
