#include "detect/sigma/checks.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>
#include <tuple>

#include "base/time.h"
#include "detect/sigma/literal_set.h"
#include "detect/sigma/pattern.h"
#include "detect/sigma/unicode.h"

namespace tarn::detect::sigma {
namespace {

using query::athena::Network;

/// With more texts than this on both sides, trying each pair would not be linear.
constexpr std::size_t kMostToPair = 8;

template <typename Number, typename... Format>
std::optional<Number> ParseAll(std::string_view text, Format... format) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number, format...);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<long double> PartOf(std::string_view text, TimePart part) {
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  constexpr std::size_t kDateLength = 10;
  auto time = ParseTime(text);
  if (!time && text.size() == kDateLength) time = ParseTime(std::string(text) + "T00:00");
  if (!time) return std::nullopt;
  const sys_time<microseconds> moment{microseconds(time->micros)};
  const sys_days midnight = floor<days>(moment);
  const year_month_day date(midnight);
  switch (part) {
    case TimePart::kMinute:
      return floor<minutes>(moment - midnight).count() % 60;
    case TimePart::kHour:
      return floor<hours>(moment - midnight).count();
    case TimePart::kDay:
      return static_cast<unsigned>(date.day());
    case TimePart::kMonth:
      return static_cast<unsigned>(date.month());
    case TimePart::kYear:
      return static_cast<int>(date.year());
    case TimePart::kWeek:
      break;
  }
  // An ISO week belongs to the year of its Thursday.
  const sys_days thursday = midnight + days(4 - static_cast<int>(weekday(midnight).iso_encoding()));
  return floor<weeks>(thursday - sys_days(year_month_day(thursday).year() / January / 1)).count() + 1;
}

auto Order(const Network& network) { return std::tuple(network.IsV4(), network); }

}  // namespace

Networks::Networks(std::vector<Network> blocks) {
  std::ranges::sort(blocks, {}, Order);
  for (const Network& block : blocks) {
    if (blocks_.empty() || !blocks_.back().Contains(block)) blocks_.push_back(block);
  }
}

bool Networks::Contain(std::string_view address) const {
  // An IPv6 address may name its interface.
  const auto parsed = Network::ParseAddress(address.substr(0, address.find('%')));
  if (!parsed) return false;
  const auto after = std::ranges::upper_bound(blocks_, Order(*parsed), {}, Order);
  return after != blocks_.begin() && std::prev(after)->Contains(*parsed);
}

std::optional<long double> ParseNumber(std::string_view text) {
  const long double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (const auto whole = ParseAll<std::uint64_t>(text.substr(hexadecimal ? 2 : 0), hexadecimal ? 16 : 10)) {
    return sign * static_cast<long double>(*whole);
  }
  const auto number = ParseAll<double>(text);
  if (!number || !std::isfinite(*number) || text.starts_with('-')) return std::nullopt;
  return sign * *number;
}

bool Passes(const Comparison& comparison, std::string_view text) {
  const auto number = comparison.part ? PartOf(text, *comparison.part) : ParseNumber(text);
  if (!number) return false;
  switch (comparison.relation) {
    case Relation::kLess:
      return *number < comparison.bound;
    case Relation::kAtMost:
      return *number <= comparison.bound;
    case Relation::kGreater:
      return *number > comparison.bound;
    case Relation::kAtLeast:
      return *number >= comparison.bound;
    case Relation::kEqual:
      break;
  }
  return *number == comparison.bound;
}

bool Passes(const Regex& regex, bool cased, std::string_view text, std::string& scratch) {
  if (cased && IsAscii(text)) return regex.FoundIn(text);
  scratch.clear();
  AppendComparable(text, cased, scratch);
  return regex.FoundIn(scratch);
}

bool Passes(const Reference& reference, Texts texts, Texts sought) {
  std::vector<std::string> literals(sought.size());
  for (std::size_t i = 0; i < sought.size(); ++i) {
    Frame(sought[i], reference.cased, literals[i]);
    if (!reference.at_end) literals[i].pop_back();
    // What is empty stands in every text, as kStart does.
    if (!reference.at_start && literals[i].size() > 1) literals[i].erase(0, 1);
  }
  std::optional<LiteralSet> set;
  if (std::min(texts.size(), sought.size()) > kMostToPair) set.emplace(literals);
  std::string framed;
  std::vector<std::uint32_t> found;
  return std::ranges::any_of(texts, [&](std::string_view text) {
    Frame(text, reference.cased, framed);
    if (set) {
      set->Find(framed, found);
      return !found.empty();
    }
    return std::ranges::any_of(literals, [&](const std::string& literal) {
      return memmem(framed.data(), framed.size(), literal.data(), literal.size()) != nullptr;
    });
  });
}

}  // namespace tarn::detect::sigma
