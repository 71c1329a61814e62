#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

// Dates, clocks and time zones. What cannot be done is rejected as native.h says.
namespace tarn::query::athena {

/// What a calendar and a clock show.
struct Civil {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int micros = 0;

  /// Rejects a time whose year has more than four digits.
  static Civil Of(Micros time);
  /// Nothing for a day or a time of day that does not exist.
  std::optional<Micros> ToMicros() const;

  /// 1 for Monday to 7 for Sunday.
  int Weekday() const;
  int DayOfYear() const;
  struct Week {
    int year;
    int number;
  };
  Week IsoWeek() const;
};

/// The start of a day of an ISO week.
Micros StartOfIsoDay(Civil::Week week, int weekday);

/// The day of the month is kept, or else is the month's last.
Micros AddMonths(Micros time, std::int64_t months);

class Zone {
 public:
  /// UTC, an offset such as +09:00, -0330 or UTC+1, or a name such as Asia/Tokyo in any letter case.
  static std::optional<Zone> Find(std::string_view name);
  /// The same, but rejects an unknown one.
  static Zone Named(std::string_view name);

  Micros OffsetAt(Micros instant) const;
  /// A time that occurs twice is the earlier, and one that is skipped has the offset from before the gap.
  Micros ToInstant(Micros local) const;

  std::string Name() const;
  std::string AbbreviationAt(Micros instant) const;

 private:
  const std::chrono::time_zone* rules_ = nullptr;
  Micros offset_ = 0;
};

/// "+09:00", or "+0900" without the colon.
std::string FormatOffset(Micros offset, std::string_view colon = ":");

}  // namespace tarn::query::athena
