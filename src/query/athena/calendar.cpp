#include "query/athena/calendar.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "query/athena/native.h"

namespace tarn::query::athena {
namespace {

namespace chrono = std::chrono;

constexpr int kLastYear = 9999;
constexpr Micros kMicrosPerMinute = 60 * kMicrosPerSecond;
constexpr const char* kOutOfRange = "the time is outside the years -9999 to 9999";

chrono::year_month_day DateOf(const Civil& civil) {
  return chrono::year(civil.year) / civil.month / civil.day;
}

std::int64_t DayNumber(chrono::year_month_day date) {
  return chrono::sys_days(date).time_since_epoch().count();
}

chrono::seconds Seconds(Micros time) {
  static_cast<void>(Civil::Of(time));
  return chrono::seconds(FloorDiv(time, kMicrosPerSecond));
}

std::optional<unsigned> Number(std::string_view digits) {
  unsigned value = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), value);
  return failure == std::errc() && end == digits.end() && digits.size() <= 2 ? std::optional(value)
                                                                             : std::nullopt;
}

std::optional<Micros> ParseOffset(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] != '+' && text[0] != '-') return std::nullopt;
  const std::string_view digits = text.substr(1);
  const std::size_t colon = digits.find(':');
  const std::size_t hours_end =
      colon != std::string_view::npos ? colon : std::min<std::size_t>(2, digits.size());
  const auto hours = Number(digits.substr(0, hours_end));
  const auto minutes =
      hours_end == digits.size() ? 0 : Number(digits.substr(hours_end + (colon == hours_end)));
  if (!hours || !minutes || *hours > 18 || *minutes > 59) return std::nullopt;
  return (text[0] == '-' ? -1 : 1) * ((*hours * kMicrosPerHour) + (*minutes * kMicrosPerMinute));
}

const chrono::time_zone* FindRules(std::string_view name) {
  // A column's rows mostly name the same zone.
  thread_local std::string last_name;
  thread_local const chrono::time_zone* last = nullptr;
  if (name == last_name) return last;
  const chrono::tzdb& database = chrono::get_tzdb();
  const auto named = [&](const auto& entry) { return EqualsIgnoreCase(entry.name(), name); };
  const auto zone = std::ranges::find_if(database.zones, named);
  const auto link = std::ranges::find_if(database.links, named);
  last = zone != database.zones.end() ? &*zone : nullptr;
  if (link != database.links.end()) last = database.locate_zone(link->target());
  last_name = name;
  return last;
}

}  // namespace

Civil Civil::Of(Micros time) {
  constexpr std::int64_t kMostDays = 5'000'000;
  const std::int64_t day = FloorDiv(time, kMicrosPerDay);
  if (std::abs(day) > kMostDays) Reject(kOutOfRange);
  const chrono::year_month_day date{chrono::sys_days(chrono::days(day))};
  if (std::abs(static_cast<int>(date.year())) > kLastYear) Reject(kOutOfRange);
  const Micros clock = time - (day * kMicrosPerDay);
  return {.year = static_cast<int>(date.year()),
          .month = static_cast<int>(static_cast<unsigned>(date.month())),
          .day = static_cast<int>(static_cast<unsigned>(date.day())),
          .hour = static_cast<int>(clock / kMicrosPerHour),
          .minute = static_cast<int>(clock / kMicrosPerMinute % 60),
          .second = static_cast<int>(clock / kMicrosPerSecond % 60),
          .micros = static_cast<int>(clock % kMicrosPerSecond)};
}

std::optional<Micros> Civil::ToMicros() const {
  if (std::abs(year) > kLastYear || month > 12 || day > 31 || !DateOf(*this).ok()) return std::nullopt;
  if (hour > 23 || minute > 59 || second > 59) return std::nullopt;
  return (DayNumber(DateOf(*this)) * kMicrosPerDay) + (hour * kMicrosPerHour) + (minute * kMicrosPerMinute) +
         (second * kMicrosPerSecond) + micros;
}

int Civil::Weekday() const { return static_cast<int>(chrono::weekday(DateOf(*this)).iso_encoding()); }

int Civil::DayOfYear() const {
  return static_cast<int>(DayNumber(DateOf(*this)) - DayNumber(chrono::year(year) / 1 / 0));
}

Civil::Week Civil::IsoWeek() const {
  const Civil thursday = Of((DayNumber(DateOf(*this)) + 4 - Weekday()) * kMicrosPerDay);
  return {.year = thursday.year, .number = (thursday.DayOfYear() + 6) / 7};
}

Micros StartOfIsoDay(Civil::Week week, int weekday) {
  // 4 January is always in the first week.
  const Civil fourth{.year = week.year, .day = 4};
  return (DayNumber(DateOf(fourth)) + (7 * (week.number - 1)) + weekday - fourth.Weekday()) * kMicrosPerDay;
}

Micros AddMonths(Micros time, std::int64_t months) {
  if (months > 24 * kLastYear || months < -24 * kLastYear) Reject(kOutOfRange);
  Civil civil = Civil::Of(time);
  const std::int64_t month = (12 * civil.year) + civil.month - 1 + months;
  civil.year = static_cast<int>(FloorDiv(month, 12));
  civil.month = static_cast<int>(month - (12 * civil.year)) + 1;
  const chrono::day last = (chrono::year(civil.year) / civil.month / chrono::last).day();
  civil.day = std::min(civil.day, static_cast<int>(static_cast<unsigned>(last)));
  const auto sum = civil.ToMicros();
  if (!sum) Reject(kOutOfRange);
  return *sum;
}

std::optional<Zone> Zone::Find(std::string_view name) {
  if (name.empty()) return std::nullopt;
  Zone zone;
  if (EqualsIgnoreCase(name, "z")) return zone;
  const bool from_utc =
      EqualsIgnoreCase(name.substr(0, 3), "utc") || EqualsIgnoreCase(name.substr(0, 3), "gmt");
  if (const auto offset = ParseOffset(name.substr(from_utc ? 3 : 0))) {
    zone.offset_ = *offset;
    return zone;
  }
  zone.rules_ = FindRules(name);
  return zone.rules_ != nullptr ? std::optional(zone) : std::nullopt;
}

Zone Zone::Named(std::string_view name) {
  const auto zone = Find(name);
  if (!zone) Reject("unknown time zone: write one such as UTC, +09:00 or Asia/Tokyo");
  return *zone;
}

Micros Zone::OffsetAt(Micros instant) const {
  if (rules_ == nullptr) return offset_;
  // Finding a period takes microseconds, and the next row is mostly in the same.
  thread_local const chrono::time_zone* last_rules = nullptr;
  thread_local chrono::sys_info period;
  const chrono::sys_seconds time(Seconds(instant));
  if (last_rules != rules_ || time < period.begin || time >= period.end) {
    period = rules_->get_info(time);
    last_rules = rules_;
  }
  return period.offset.count() * kMicrosPerSecond;
}

Micros Zone::ToInstant(Micros local) const {
  const chrono::local_seconds time(Seconds(local));
  return local -
         (rules_ == nullptr ? offset_ : rules_->get_info(time).first.offset.count() * kMicrosPerSecond);
}

std::string Zone::Name() const {
  if (rules_ != nullptr) return std::string(rules_->name());
  return offset_ == 0 ? "UTC" : FormatOffset(offset_);
}

std::string Zone::AbbreviationAt(Micros instant) const {
  return rules_ == nullptr ? Name() : rules_->get_info(chrono::sys_seconds(Seconds(instant))).abbrev;
}

std::string FormatOffset(Micros offset, std::string_view colon) {
  const Micros minutes = std::abs(offset) / kMicrosPerMinute;
  return fmt::format("{}{:02}{}{:02}", offset < 0 ? '-' : '+', minutes / 60, colon, minutes % 60);
}

}  // namespace tarn::query::athena
