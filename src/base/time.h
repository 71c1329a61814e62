#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tarn {

/// Microseconds since 1970-01-01T00:00:00Z.
using Micros = std::int64_t;

inline constexpr Micros kMicrosPerMilli = 1000;
inline constexpr Micros kMicrosPerSecond = 1000 * kMicrosPerMilli;
inline constexpr Micros kMicrosPerHour = 3600 * kMicrosPerSecond;
inline constexpr Micros kMicrosPerDay = 24 * kMicrosPerHour;

/// Division that rounds down, so that times before 1970 land in the right hour.
constexpr std::int64_t FloorDiv(std::int64_t value, std::int64_t divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

Micros Now();

/// "2026-01-01T00:00:00Z", with a fraction only where there is one.
std::string FormatTime(Micros time);

struct ParsedTime {
  Micros micros;
  bool exact;  ///< False if the text had digits finer than a microsecond.
};

/// Reads a year-first date and time (ISO 8601 and its usual variations; UTC unless it has an offset), or a
/// count of seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by size. Dates that
/// start with a day or a month are ambiguous and refused, as are counts before 1990 or after 2286.
std::optional<ParsedTime> ParseTime(std::string_view text);

}  // namespace tarn
