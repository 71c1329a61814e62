#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace tarn {
namespace {

constexpr std::array<std::string_view, 5> kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};

}  // namespace

std::string ToLower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = ToLower(c);
  return lower;
}

bool EqualsIgnoreCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return ToLower(x) == ToLower(y); });
}

std::string FormatCount(std::int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string Counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : "s");
}

std::string FormatSize(std::uint64_t bytes) {
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return fmt::format("{:.{}f} {}", size, size == static_cast<double>(static_cast<int>(size)) ? 0 : 1,
                     kUnits[unit]);
}

std::optional<std::size_t> ParseSize(std::string_view text) {
  double size = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, size, std::chars_format::fixed);
  if (error != std::errc() || !(size >= 0)) return std::nullopt;
  std::string unit = ToLower(std::string_view(rest, end));
  std::erase(unit, ' ');
  for (const std::string_view known : kUnits) {
    const std::string letter = ToLower(known.substr(0, 1));
    if (unit.empty() || unit == letter || unit == letter + "b" || unit == ToLower(known)) {
      return size < 0x1p62 ? std::optional(static_cast<std::size_t>(size)) : std::nullopt;
    }
    size *= 1024;
  }
  return std::nullopt;
}

}  // namespace tarn
