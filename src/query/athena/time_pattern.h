#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/athena/calendar.h"

namespace tarn::query::athena {

/// How a time is spelled, in English. A pattern that is wrong is rejected as native.h says.
class TimePattern {
 public:
  /// As date_format() and date_parse() take it: %Y-%m-%d.
  static TimePattern MySql(std::string_view pattern);
  /// As format_datetime() and parse_datetime() take it: yyyy-MM-dd.
  static TimePattern Joda(std::string_view pattern);

  std::string Format(Micros instant, const Zone& zone) const;
  /// Text without a zone is in UTC. Nothing if it does not match, or names a time that does not exist.
  std::optional<Micros> Parse(std::string_view text) const;

  enum class Field : std::uint8_t {
    kText,
    // Numbers.
    kYear,
    kShortYear,
    kWeekYear,
    kMonth,
    kWeek,
    kDay,
    kDayOfYear,
    kWeekday,
    kHour,
    kHourFromOne,
    kHalfDayHour,
    kHalfDayHourFromOne,
    kMinute,
    kSecond,
    kFraction,
    // Words.
    kMonthName,
    kWeekdayName,
    kHalfDay,
    kOffset,
    kZoneName,
    kZoneAbbreviation,
  };

  struct Part {
    Field field = Field::kText;
    /// The least digits of a number. A name is cut to three letters below 4, and an offset has a colon at 2.
    int width = 0;
    std::string text;
  };

 private:
  std::vector<Part> parts_;
};

/// Calendar, ordinal and week dates, with or without separators, then perhaps a time of day and an offset.
std::optional<Micros> ParseIso8601(std::string_view text);

/// Trino's spellings of a timestamp that has a zone, as DuckDB reads them: it wants seconds before a zone,
/// and no space before an offset. Other text is unchanged.
std::string TidyTimestamp(std::string_view text);

}  // namespace tarn::query::athena
