#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "query/athena/calendar.h"
#include "query/athena/native.h"
#include "query/athena/time_pattern.h"

namespace tarn::query::athena {
namespace {

struct Unit {
  std::string_view name;
  Micros length = 0;
  int months = 0;
};

constexpr auto kUnits = std::to_array<Unit>({
    {"microsecond", 1},
    {"millisecond", kMicrosPerMilli},
    {"second", kMicrosPerSecond},
    {"minute", 60 * kMicrosPerSecond},
    {"hour", kMicrosPerHour},
    {"day", kMicrosPerDay},
    {"week", 7 * kMicrosPerDay},
    {"month", 0, 1},
    {"quarter", 0, 3},
    {"year", 0, 12},
});

constexpr auto kDurationUnits = std::to_array<std::pair<std::string_view, double>>(
    {{"ns", 1e-3}, {"us", 1}, {"ms", 1e3}, {"s", 1e6}, {"m", 60e6}, {"h", 3600e6}, {"d", 86400e6}});

Micros InRange(Micros time) {
  static_cast<void>(Civil::Of(time));
  return time;
}

Result DateAdd(Arguments in) {
  const auto* unit = std::ranges::find_if(
      kUnits, [&](const Unit& known) { return EqualsIgnoreCase(known.name, in[0].text); });
  if (unit == kUnits.end())
    Reject("the unit is one of millisecond, second, minute, hour, day, week, month, quarter and year");
  if (in[2].kind == TimeKind::kDate && unit->length % kMicrosPerDay != 0)
    Reject(fmt::format("a date has no {}s: cast it to timestamp first", unit->name));
  std::int64_t amount = 0;
  if (__builtin_mul_overflow(in[1].integer, unit->length + unit->months, &amount) ||
      (unit->months == 0 && __builtin_add_overflow(amount, in[2].integer, &amount))) {
    Reject("the amount is too large");
  }
  return unit->months != 0 ? AddMonths(in[2].integer, amount) : InRange(amount);
}

/// The pattern is nearly always the same as in the row before.
template <TimePattern (*Compile)(std::string_view)>
const TimePattern& Compiled(std::string_view text) {
  thread_local std::string last_text;
  thread_local TimePattern last;
  if (text != last_text) {
    last = Compile(text);
    last_text = text;
  }
  return last;
}

Zone ZoneAt(Arguments in, std::size_t index) {
  return index < in.size() ? Zone::Named(in[index].text) : Zone();
}

template <TimePattern (*Compile)(std::string_view)>
Result Format(Arguments in) {
  return Compiled<Compile>(in[1].text).Format(InRange(in[0].integer), ZoneAt(in, 2));
}

template <TimePattern (*Compile)(std::string_view)>
Result Parse(Arguments in) {
  const auto time = Compiled<Compile>(in[1].text).Parse(in[0].text);
  if (!time) Reject("the text does not match the pattern, or is no real time; TRY(...) gives NULL instead");
  return *time;
}

Result FromIso8601(Arguments in) {
  const auto time = ParseIso8601(in[0].text);
  if (!time)
    Reject("the text is not an ISO 8601 time such as 2026-01-31T09:00:00Z; TRY(...) gives NULL instead");
  return *time;
}

Result FromIso8601Date(Arguments in) {
  const auto day =
      in[0].text.find_first_of("Tt") == std::string_view::npos ? ParseIso8601(in[0].text) : std::nullopt;
  if (!day) Reject("the text is not an ISO 8601 date such as 2026-01-31; TRY(...) gives NULL instead");
  return *day;
}

Result ToIso8601(Arguments in) {
  const Micros offset = ZoneAt(in, 1).OffsetAt(InRange(in[0].integer));
  const Civil at = Civil::Of(in[0].integer + offset);
  std::string text = fmt::format("{:04}-{:02}-{:02}", at.year, at.month, at.day);
  if (in[0].kind == TimeKind::kDate) return text;
  text += fmt::format("T{:02}:{:02}:{:02}.{:06}", at.hour, at.minute, at.second, at.micros);
  if (text.ends_with("000")) text.resize(text.size() - 3);
  if (in[0].kind == TimeKind::kInstant) text += offset == 0 ? "Z" : FormatOffset(offset);
  return text;
}

Result FromUnixTime(Arguments in) {
  constexpr double kMostSeconds = 9e12;
  if (std::isnan(in[0].real) || std::abs(in[0].real) > kMostSeconds)
    Reject("the number is too large for seconds since 1970");
  return static_cast<Micros>(std::floor((in[0].real * 1000) + 0.5)) * kMicrosPerMilli;
}

Result RoundTime(Arguments in) {
  Micros step = kMicrosPerSecond;
  for (std::int64_t digit = 0; digit < in[1].integer && step > 1; ++digit) step /= 10;
  return FloorDiv(InRange(in[0].integer) + (step / 2), step) * step;
}

Result DurationMicros(Arguments in) {
  std::string text(in[0].text);
  std::erase(text, ' ');
  double amount = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), amount).ptr;
  for (const auto& [unit, micros] : kDurationUnits) {
    if (end != text.data() && unit == end && amount >= 0 && amount * micros < 9e18)
      return static_cast<Micros>(std::llround(amount * micros));
  }
  Reject("a duration is a number and one of ns, us, ms, s, m, h and d");
}

constexpr auto kNatives = std::to_array<Native>({
    {"date_add", "varchar bigint time time", DateAdd},
    {"date_format", "time varchar varchar", Format<TimePattern::MySql>},
    {"date_parse", "varchar varchar timestamp", Parse<TimePattern::MySql>},
    {"format_datetime", "time varchar varchar", Format<TimePattern::Joda>},
    {"format_datetime", "time varchar varchar varchar", Format<TimePattern::Joda>},
    {"parse_datetime", "varchar varchar timestamptz", Parse<TimePattern::Joda>},
    {"from_iso8601_date", "varchar date", FromIso8601Date},
    {"from_iso8601_timestamp", "varchar timestamptz", FromIso8601},
    {"from_iso8601_timestamp_nanos", "varchar timestamptz", FromIso8601},
    {"to_iso8601", "time varchar", ToIso8601},
    {"to_iso8601", "time varchar varchar", ToIso8601},
    {"from_unixtime", "double timestamptz", FromUnixTime},
    {"to_unixtime", "time double",
     [](Arguments in) -> Result { return static_cast<double>(in[0].integer) / kMicrosPerSecond; }},
    {"at_timezone", "time varchar timestamp",
     [](Arguments in) -> Result { return InRange(in[0].integer) + ZoneAt(in, 1).OffsetAt(in[0].integer); }},
    {"with_timezone", "time varchar timestamptz",
     [](Arguments in) -> Result { return ZoneAt(in, 1).ToInstant(in[0].integer); }},
    {"_offset_minutes", "time varchar bigint",
     [](Arguments in) -> Result { return ZoneAt(in, 1).OffsetAt(in[0].integer) / (60 * kMicrosPerSecond); }},
    {"_offset_name", "bigint varchar",
     [](Arguments in) -> Result {
       return FormatOffset(std::clamp<std::int64_t>(in[0].integer, -6000, 6000) * 60 * kMicrosPerSecond);
     }},
    {"_tidy_timestamp", "varchar varchar", [](Arguments in) -> Result { return TidyTimestamp(in[0].text); }},
    {"_round_time", "time bigint time", RoundTime},
    {"_duration_micros", "varchar bigint", DurationMicros},
});

}  // namespace

std::span<const Native> TimeNatives() { return kNatives; }

}  // namespace tarn::query::athena
