#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Athena's functions that DuckDB's cannot stand in for, written a row at a time and without DuckDB.
namespace tarn::query::athena {

enum class TimeKind : std::uint8_t { kDate, kTimestamp, kInstant };

/// Never NULL: a call with a NULL argument is NULL. The signature says which member is set.
struct Argument {
  std::int64_t integer = 0;  ///< Also a time, in microseconds.
  double real = 0;
  std::string_view text;
  TimeKind kind = TimeKind::kInstant;
};
using Arguments = std::span<const Argument>;

/// Text must be UTF-8, unless the signature says varbinary. A time or a date is in microseconds.
using Result =
    std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>>;

struct Native {
  std::string_view name;  ///< Starts with _ if only a rule calls it.
  /// The parameters' types and then the result's, with spaces between. `time` takes a date or either
  /// timestamp, and as a result is of the argument's type.
  std::string_view signature;
  Result (*run)(Arguments);
};

/// Fails the call in a way that TRY() catches. `message` must not quote a value: it may be an event's.
[[noreturn]] void Reject(const std::string& message);

std::span<const Native> AddressNatives();
std::span<const Native> JsonNatives();
std::span<const Native> TextNatives();
std::span<const Native> TimeNatives();
std::span<const Native> UrlNatives();

/// All of those.
const std::vector<Native>& Natives();

/// With U+FFFD in place of what is not UTF-8.
std::string ToUtf8(std::string_view bytes);

}  // namespace tarn::query::athena
