#include "base/time.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <chrono>

namespace tarn {
namespace {

// Counts are taken from 1990 to 2286, which tells their unit and keeps out dates such as 20260131090000.
constexpr std::int64_t kFirstEpochSecond = 631'152'000;
constexpr std::int64_t kLastEpochSecond = 10'000'000'000;
// The years 1 to 9999, which every reader can hold.
constexpr Micros kFirstTime = -62'135'596'800 * kMicrosPerSecond;
constexpr Micros kEndOfTime = 253'402'300'800 * kMicrosPerSecond;

class Cursor {
 public:
  explicit Cursor(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  bool done() const { return at_ == end_; }
  std::string_view rest() const { return {at_, end_}; }

  bool Take(char c) {
    if (done() || *at_ != c) return false;
    ++at_;
    return true;
  }

  /// Reads up to `most` digits into `value` and returns how many there were.
  int Digits(int most, std::int64_t& value) {
    std::uint64_t sum = 0;
    int count = 0;
    for (; count < most && !done() && static_cast<unsigned char>(*at_ - '0') < 10; ++count) {
      sum = (sum * 10) + static_cast<unsigned>(*at_++ - '0');
    }
    value = static_cast<std::int64_t>(sum);
    return count;
  }

  /// Reads the digits after a decimal point, as a fraction of `unit` microseconds.
  bool Fraction(Micros unit, ParsedTime& time) {
    bool any = false;
    for (std::int64_t digit = 0; Digits(1, digit) == 1; any = true) {
      unit /= 10;
      time.micros += digit * unit;
      time.exact = time.exact && (unit != 0 || digit == 0);
    }
    return any;
  }

 private:
  const char* at_;
  const char* end_;
};

std::optional<ParsedTime> FinishEpoch(Cursor& cursor, std::int64_t count) {
  Micros unit = kMicrosPerSecond;
  std::int64_t seconds = count;
  for (; seconds >= kLastEpochSecond; seconds /= 1000) unit /= 1000;
  if (seconds < kFirstEpochSecond) return std::nullopt;
  ParsedTime time = unit == 0 ? ParsedTime{count / 1000, count % 1000 == 0} : ParsedTime{count * unit, true};
  if (cursor.Take('.') && !cursor.Fraction(unit, time)) return std::nullopt;
  return cursor.done() ? std::optional(time) : std::nullopt;
}

std::optional<Micros> ReadZone(Cursor& cursor) {
  cursor.Take(' ');
  const std::string_view name = cursor.rest();
  if (name.empty() || name == "Z" || name == "z" || name == "UTC" || name == "GMT") return 0;
  const bool behind = cursor.Take('-');
  std::int64_t hours = 0;
  std::int64_t minutes = 0;
  if ((!behind && !cursor.Take('+')) || cursor.Digits(2, hours) != 2) return std::nullopt;
  if ((cursor.Take(':') || !cursor.done()) && cursor.Digits(2, minutes) != 2) return std::nullopt;
  if (!cursor.done() || hours > 23 || minutes > 59) return std::nullopt;
  return (behind ? -60 : 60) * ((hours * 60) + minutes) * kMicrosPerSecond;
}

std::optional<ParsedTime> FinishDateTime(Cursor& cursor, std::int64_t year) {
  const auto separator = [&] { return cursor.Take('-') || cursor.Take('/') || cursor.Take('.'); };
  std::int64_t month = 0;
  std::int64_t day = 0;
  std::int64_t hour = 0;
  std::int64_t minute = 0;
  std::int64_t second = 0;
  if (!separator() || cursor.Digits(2, month) == 0 || !separator() || cursor.Digits(2, day) == 0 ||
      !(cursor.Take('T') || cursor.Take(' ') || cursor.Take('t')) || cursor.Digits(2, hour) == 0 ||
      !cursor.Take(':') || cursor.Digits(2, minute) != 2 ||
      (cursor.Take(':') && cursor.Digits(2, second) != 2)) {
    return std::nullopt;
  }
  const std::chrono::year_month_day date{std::chrono::year(static_cast<int>(year)),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day))};
  if (!date.ok() || hour > 23 || minute > 59 || second > 60) return std::nullopt;
  ParsedTime time{(std::chrono::sys_days(date).time_since_epoch().count() * kMicrosPerDay) +
                      (((hour * 3600) + (minute * 60) + second) * kMicrosPerSecond),
                  second < 60};
  if ((cursor.Take('.') || cursor.Take(',')) && !cursor.Fraction(kMicrosPerSecond, time)) return std::nullopt;
  const std::optional<Micros> offset = ReadZone(cursor);
  if (!offset) return std::nullopt;
  time.micros -= *offset;
  return time.micros >= kFirstTime && time.micros < kEndOfTime ? std::optional(time) : std::nullopt;
}

}  // namespace

Micros Now() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now())
      .time_since_epoch()
      .count();
}

std::string FormatTime(Micros time) {
  const std::int64_t seconds = FloorDiv(time, kMicrosPerSecond);
  const Micros fraction = time - (seconds * kMicrosPerSecond);
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}{}Z", fmt::gmtime(static_cast<std::time_t>(seconds)),
                     fraction == 0 ? "" : fmt::format(".{:06}", fraction));
}

std::optional<ParsedTime> ParseTime(std::string_view text) {
  Cursor cursor(text);
  std::int64_t first = 0;
  return cursor.Digits(19, first) == 4 ? FinishDateTime(cursor, first) : FinishEpoch(cursor, first);
}

}  // namespace tarn
