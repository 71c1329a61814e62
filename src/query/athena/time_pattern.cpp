#include "query/athena/time_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"
#include "query/athena/native.h"

namespace tarn::query::athena {
namespace {

using Field = TimePattern::Field;
using Part = TimePattern::Part;
using enum TimePattern::Field;

constexpr auto kMonths =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July", "August",
                                     "September", "October", "November", "December"});
constexpr auto kWeekdays = std::to_array<std::string_view>(
    {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"});
constexpr auto kHalfDays = std::to_array<std::string_view>({"AM", "PM"});

struct Letter {
  char letter;
  Field field;
  int width = 0;
};

constexpr auto kMySqlLetters = std::to_array<Letter>({
    {'a', kWeekdayName, 3},
    {'b', kMonthName, 3},
    {'c', kMonth, 1},
    {'d', kDay, 2},
    {'e', kDay, 1},
    {'f', kFraction, 6},
    {'H', kHour, 2},
    {'h', kHalfDayHourFromOne, 2},
    {'I', kHalfDayHourFromOne, 2},
    {'i', kMinute, 2},
    {'j', kDayOfYear, 3},
    {'k', kHour, 1},
    {'l', kHalfDayHourFromOne, 1},
    {'M', kMonthName, 4},
    {'m', kMonth, 2},
    {'p', kHalfDay},
    {'S', kSecond, 2},
    {'s', kSecond, 2},
    {'v', kWeek, 2},
    {'W', kWeekdayName, 4},
    {'x', kWeekYear, 4},
    {'Y', kYear, 4},
    {'y', kShortYear, 2},
});

constexpr auto kJodaLetters = std::to_array<Letter>({
    {'y', kYear},      {'Y', kYear},        {'x', kWeekYear},
    {'w', kWeek},      {'e', kWeekday},     {'E', kWeekdayName},
    {'D', kDayOfYear}, {'M', kMonth},       {'d', kDay},
    {'a', kHalfDay},   {'K', kHalfDayHour}, {'h', kHalfDayHourFromOne},
    {'H', kHour},      {'k', kHourFromOne}, {'m', kMinute},
    {'s', kSecond},    {'S', kFraction},    {'z', kZoneAbbreviation},
    {'Z', kOffset},
});

bool IsNumber(Field field) { return field >= kYear && field <= kFraction; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }

int NumberIn(const Civil& civil, Field field) {
  switch (field) {
    case kYear:
      return civil.year;
    case kShortYear:
      return std::abs(civil.year) % 100;
    case kWeekYear:
      return civil.IsoWeek().year;
    case kMonth:
      return civil.month;
    case kWeek:
      return civil.IsoWeek().number;
    case kDay:
      return civil.day;
    case kDayOfYear:
      return civil.DayOfYear();
    case kWeekday:
      return civil.Weekday();
    case kHour:
      return civil.hour;
    case kHourFromOne:
      return ((civil.hour + 23) % 24) + 1;
    case kHalfDayHour:
      return civil.hour % 12;
    case kHalfDayHourFromOne:
      return ((civil.hour + 11) % 12) + 1;
    case kMinute:
      return civil.minute;
    default:
      return civil.second;
  }
}

std::size_t MostDigits(const Part& part, bool before_number) {
  if (part.field == kYear || part.field == kWeekYear) return 4;
  if (part.field == kFraction) return before_number ? part.width : 9;
  return std::max(part.width, part.field == kDayOfYear ? 3 : 2);
}

/// Takes a time's fields from the start of a text.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  std::size_t Digits() const { return std::ranges::find_if_not(rest_, IsDigit) - rest_.begin(); }

  bool Take(std::string_view word) {
    if (!EqualsIgnoreCase(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool TakeNumber(Field field, std::size_t most_digits) {
    const std::size_t digits = std::min(Digits(), most_digits);
    int value = 0;
    for (std::size_t i = 0; i < (field == kFraction ? 6 : std::min<std::size_t>(digits, 9)); ++i)
      value = (10 * value) + (i < digits ? rest_[i] - '0' : 0);
    rest_.remove_prefix(digits);
    fields_[static_cast<std::size_t>(field)] = value;
    return digits > 0;
  }

  bool TakeName(Field field, std::span<const std::string_view> names) {
    const auto name =
        std::ranges::find_if(names, [&](auto word) { return Take(word) || Take(word.substr(0, 3)); });
    fields_[static_cast<std::size_t>(field)] = static_cast<int>(name - names.begin()) + 1;
    return name != names.end();
  }

  bool TakeZone() {
    const auto in_zone = [](unsigned char c) {
      return std::isalnum(c) != 0 ||
             std::string_view("/_+-:").find(static_cast<char>(c)) != std::string_view::npos;
    };
    const std::size_t length = std::ranges::find_if_not(rest_, in_zone) - rest_.begin();
    zone_ = Zone::Find(rest_.substr(0, length));
    rest_.remove_prefix(length);
    return zone_.has_value();
  }

  std::optional<Micros> Finish() const {
    const auto day = Day();
    const auto hour = Hour();
    if (!rest_.empty() || !day || !hour) return std::nullopt;
    const auto clock = Civil{.hour = *hour,
                             .minute = Get(kMinute).value_or(0),
                             .second = Get(kSecond).value_or(0),
                             .micros = Get(kFraction).value_or(0)}
                           .ToMicros();
    if (!clock) return std::nullopt;
    return zone_ ? zone_->ToInstant(*day + *clock) : *day + *clock;
  }

 private:
  std::optional<int> Get(Field field) const { return fields_[static_cast<std::size_t>(field)]; }

  std::optional<Micros> Day() const {
    int year = Get(kYear).value_or(1970);
    if (const auto digits = Get(kShortYear)) year = *digits + (*digits < 70 ? 2000 : 1900);
    if (Get(kWeek) || Get(kWeekYear)) {
      const Civil::Week week{Get(kWeekYear).value_or(year), Get(kWeek).value_or(1)};
      const Micros day = StartOfIsoDay(week, Get(kWeekday).value_or(1));
      const Civil::Week found = Civil::Of(day).IsoWeek();
      return found.year == week.year && found.number == week.number ? std::optional(day) : std::nullopt;
    }
    const auto day =
        Civil{.year = year, .month = Get(kMonth).value_or(1), .day = Get(kDay).value_or(1)}.ToMicros();
    if (!day || !Get(kDayOfYear)) return day;
    const Micros counted = *Civil{.year = year}.ToMicros() + ((*Get(kDayOfYear) - 1) * kMicrosPerDay);
    return Civil::Of(counted).year == year ? std::optional(counted) : std::nullopt;
  }

  std::optional<int> Hour() const {
    if (Get(kHour)) return Get(kHour);
    if (const auto hour = Get(kHourFromOne))
      return *hour >= 1 && *hour <= 24 ? std::optional(*hour % 24) : std::nullopt;
    const int hour = Get(kHalfDayHourFromOne).value_or(Get(kHalfDayHour).value_or(0));
    if (hour > 12 || Get(kHalfDayHourFromOne) == 0) return std::nullopt;
    return (hour % 12) + (Get(kHalfDay) == 2 ? 12 : 0);
  }

  std::string_view rest_;
  std::array<std::optional<int>, static_cast<std::size_t>(kHalfDay) + 1> fields_;
  std::optional<Zone> zone_;
};

bool TakeIsoDate(Reader& in) {
  if (in.Digits() < 4 || !in.TakeNumber(kYear, 4)) return false;
  const bool more = in.Take("-");
  if (in.Take("W"))
    return in.TakeNumber(kWeek, 2) && (!(in.Take("-") || in.Digits() > 0) || in.TakeNumber(kWeekday, 1));
  if (in.Digits() == 3) return in.TakeNumber(kDayOfYear, 3);
  if (!more && in.Digits() == 0) return true;
  return in.TakeNumber(kMonth, 2) && (!(in.Take("-") || in.Digits() > 0) || in.TakeNumber(kDay, 2));
}

bool TakeIsoClock(Reader& in) {
  if (!in.TakeNumber(kHour, 2)) return false;
  for (const Field field : {kMinute, kSecond}) {
    if (!in.Take(":") && in.Digits() == 0) return true;
    if (!in.TakeNumber(field, 2)) return false;
  }
  return !(in.Take(".") || in.Take(",")) || in.TakeNumber(kFraction, in.Digits());
}

}  // namespace

TimePattern TimePattern::MySql(std::string_view pattern) {
  TimePattern result;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const bool specifier = pattern[i] == '%' && i + 1 < pattern.size();
    const char c = pattern[specifier ? ++i : i];
    const auto* letter = std::ranges::find(kMySqlLetters, c, &Letter::letter);
    if (specifier && letter != kMySqlLetters.end()) {
      result.parts_.push_back({.field = letter->field, .width = letter->width});
    } else if (specifier && (c == 'r' || c == 'T')) {
      std::ranges::copy(MySql(c == 'r' ? "%h:%i:%s %p" : "%H:%i:%s").parts_,
                        std::back_inserter(result.parts_));
    } else if (specifier && std::string_view("DUuVwX").find(c) != std::string_view::npos) {
      Reject(fmt::format("%{} is not supported in a date format", c));
    } else {
      result.parts_.push_back({.text = {c}});
    }
  }
  return result;
}

TimePattern TimePattern::Joda(std::string_view pattern) {
  TimePattern result;
  bool quoted = false;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c == '\'' && !pattern.substr(i).starts_with("''")) {
      quoted = !quoted;
    } else if (quoted || std::isalpha(static_cast<unsigned char>(c)) == 0) {
      result.parts_.push_back({.text = {c}});
      if (c == '\'') ++i;
    } else {
      const auto* letter = std::ranges::find(kJodaLetters, c, &Letter::letter);
      if (letter == kJodaLetters.end())
        Reject(fmt::format("{} is not a letter of a time pattern: put text in single quotes", c));
      Part part{.field = letter->field, .width = 1};
      for (; i + 1 < pattern.size() && pattern[i + 1] == c; ++i) ++part.width;
      if (part.field == kYear && part.width == 2) part.field = kShortYear;
      if (part.field == kMonth && part.width > 2) part.field = kMonthName;
      if (part.field == kOffset && part.width > 2) part.field = kZoneName;
      result.parts_.push_back(std::move(part));
    }
  }
  return result;
}

std::string TimePattern::Format(Micros instant, const Zone& zone) const {
  const Micros offset = zone.OffsetAt(instant);
  const Civil civil = Civil::Of(instant + offset);
  std::string text;
  for (const Part& part : parts_) {
    const std::size_t letters = part.width < 4 ? 3 : std::string_view::npos;
    switch (part.field) {
      case kText:
        text += part.text;
        break;
      case kFraction:
        text += fmt::format("{:0<{}.{}}", fmt::format("{:06}", civil.micros), part.width, part.width);
        break;
      case kMonthName:
        text += kMonths[civil.month - 1].substr(0, letters);
        break;
      case kWeekdayName:
        text += kWeekdays[civil.Weekday() - 1].substr(0, letters);
        break;
      case kHalfDay:
        text += kHalfDays[civil.hour / 12];
        break;
      case kOffset:
        text += FormatOffset(offset, part.width == 2 ? ":" : "");
        break;
      case kZoneName:
        text += zone.Name();
        break;
      case kZoneAbbreviation:
        text += zone.AbbreviationAt(instant);
        break;
      default:
        fmt::format_to(std::back_inserter(text), "{:0{}}", NumberIn(civil, part.field), part.width);
    }
  }
  return text;
}

std::optional<Micros> TimePattern::Parse(std::string_view text) const {
  Reader in(text);
  const auto take = [&](const Part& part, bool before_number) {
    if (IsNumber(part.field)) return in.TakeNumber(part.field, MostDigits(part, before_number));
    switch (part.field) {
      case kText:
        return in.Take(part.text);
      case kMonthName:
        return in.TakeName(kMonth, kMonths);
      case kWeekdayName:
        return in.TakeName(kWeekday, kWeekdays);
      case kHalfDay:
        return in.TakeName(kHalfDay, kHalfDays);
      default:
        return in.TakeZone();
    }
  };
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    if (!take(parts_[i], i + 1 < parts_.size() && IsNumber(parts_[i + 1].field))) return std::nullopt;
  }
  return in.Finish();
}

std::optional<Micros> ParseIso8601(std::string_view text) {
  Reader in(text);
  if (!TakeIsoDate(in)) return std::nullopt;
  if (in.Take("T") && !(TakeIsoClock(in) && (in.rest().empty() || in.TakeZone()))) return std::nullopt;
  return in.Finish();
}

std::string TidyTimestamp(std::string_view text) {
  constexpr std::size_t kShortestDate = 8;
  const std::size_t space = text.rfind(' ');
  if (space == std::string_view::npos || space < kShortestDate || space + 1 == text.size())
    return std::string(text);
  const std::string_view zone = text.substr(space + 1);
  const bool offset = zone[0] == '+' || zone[0] == '-';
  if (!offset && std::isalpha(static_cast<unsigned char>(zone[0])) == 0) return std::string(text);
  constexpr auto kMissing = std::to_array<std::string_view>({" 00:00:00", ":00", ""});
  const std::string_view time = text.substr(0, space);
  const auto colons = std::min<std::size_t>(std::ranges::count(time, ':'), 2);
  return fmt::format("{}{}{}{}", time, kMissing[colons], offset ? "" : " ", zone);
}

}  // namespace tarn::query::athena
