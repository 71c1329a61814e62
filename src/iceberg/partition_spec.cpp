#include "iceberg/partition_spec.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cstring>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"

namespace tarn::iceberg {
namespace {

constexpr int kEpochYear = 1970;
// A path only informs people, and a file system allows 255 bytes for "name=value".
constexpr std::size_t kMaxPathPiece = 120;

// In the order of TransformKind.
constexpr std::array<std::string_view, 8> kTransformNames = {"identity", "bucket", "truncate", "year",
                                                             "month",    "day",    "hour",     "void"};

bool HasWidth(TransformKind kind) {
  return kind == TransformKind::kBucket || kind == TransformKind::kTruncate;
}

/// MurmurHash3, the 32-bit x86 variant, with seed 0.
std::uint32_t Murmur3(std::string_view bytes) {
  const auto scramble = [](std::string_view piece) {
    std::uint32_t word = 0;
    std::memcpy(&word, piece.data(), piece.size());
    return std::rotl(word * 0xcc9e2d51U, 15) * 0x1b873593U;
  };
  const auto length = static_cast<std::uint32_t>(bytes.size());
  std::uint32_t hash = 0;
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    hash = (std::rotl(hash ^ scramble(bytes.substr(0, 4)), 13) * 5) + 0xe6546b64U;
  }
  hash ^= scramble(bytes) ^ length;
  hash = (hash ^ (hash >> 16)) * 0x85ebca6bU;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35U;
  return hash ^ (hash >> 16);
}

std::int64_t Bucket(const Literal& value, const Type& source, int buckets) {
  // Every integer hashes as a long, so that widening a column moves no row.
  const bool integer = std::holds_alternative<std::int64_t>(value);
  const std::uint32_t hash = Murmur3(SerializeLiteral(value, integer ? Type{.id = TypeId::kLong} : source));
  return std::int64_t{hash & 0x7fffffffU} % buckets;
}

Int128 RoundDown(Int128 value, int width) { return value - (((value % width) + width) % width); }

Literal Truncate(const Literal& value, const Type& source, int width) {
  if (const auto* decimal = std::get_if<Int128>(&value)) return RoundDown(*decimal, width);
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    const Int128 rounded = RoundDown(*number, width);
    const std::int64_t lowest = source.id == TypeId::kInt ? std::numeric_limits<std::int32_t>::min()
                                                          : std::numeric_limits<std::int64_t>::min();
    if (rounded < lowest) {
      throw Error(ErrorCode::kLimitExceeded,
                  fmt::format("truncate[{}] takes a value below the range of {}", width, TypeName(source)));
    }
    return static_cast<std::int64_t>(rounded);
  }
  const auto& bytes = std::get<std::string>(value);
  std::size_t end = 0;
  for (int kept = 0; end < bytes.size(); ++end) {
    const bool continues =
        source.id == TypeId::kString && (static_cast<unsigned char>(bytes[end]) >> 6U) == 2;
    if (!continues && kept++ == width) break;
  }
  return bytes.substr(0, end);
}

/// std::chrono's calendar ends at the year 32767, but the calendar repeats every 400 years.
struct CivilDate {
  explicit CivilDate(std::int64_t days) {
    constexpr std::int64_t kDaysPerCycle = 146097;
    const std::int64_t cycles = FloorDiv(days, kDaysPerCycle);
    const std::chrono::year_month_day date{
        std::chrono::sys_days(std::chrono::days(days - (cycles * kDaysPerCycle)))};
    year = static_cast<int>(date.year()) + (cycles * 400);
    month = static_cast<unsigned>(date.month());
    day = static_cast<unsigned>(date.day());
  }

  std::int64_t year;
  unsigned month;
  unsigned day;
};

std::int64_t SinceEpoch(TransformKind unit, std::int64_t value, const Type& source) {
  if (unit == TransformKind::kHour) return FloorDiv(value, kMicrosPerHour);
  const std::int64_t days = source.id == TypeId::kDate ? value : FloorDiv(value, kMicrosPerDay);
  if (unit == TransformKind::kDay) return days;
  const CivilDate date(days);
  const std::int64_t years = date.year - kEpochYear;
  return unit == TransformKind::kYear ? years : (years * 12) + date.month - 1;
}

std::string FormatDate(std::int64_t days) {
  const CivilDate date(days);
  return fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
}

std::string FormatNumber(std::int64_t value, TransformKind kind, TypeId result) {
  if (kind == TransformKind::kYear) return fmt::format("{:04}", kEpochYear + value);
  if (kind == TransformKind::kMonth) {
    const std::int64_t years = FloorDiv(value, 12);
    return fmt::format("{:04}-{:02}", kEpochYear + years, value - (years * 12) + 1);
  }
  if (kind == TransformKind::kHour) {
    const std::int64_t days = FloorDiv(value, 24);
    return fmt::format("{}-{:02}", FormatDate(days), value - (days * 24));
  }
  if (result == TypeId::kDate) return FormatDate(value);
  if (result == TypeId::kTimestamp || result == TypeId::kTimestampTz) return FormatTime(value);
  return std::to_string(value);
}

std::string FormatDecimal(Int128 value, int scale) {
  const auto fraction = static_cast<std::size_t>(std::max(scale, 0));
  std::string digits = fmt::format("{:0{}}", value < 0 ? -value : value, fraction + 1);
  if (fraction > 0) digits.insert(digits.size() - fraction, ".");
  return value < 0 ? "-" + digits : digits;
}

std::string FormatValue(const Literal& value, TransformKind kind, const Type& result) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return FormatNumber(*number, kind, result.id);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{}", *real);
  if (const auto* decimal = std::get_if<Int128>(&value)) return FormatDecimal(*decimal, result.scale);
  if (IsNull(value)) return "null";
  const auto& bytes = std::get<std::string>(value);
  if (result.id == TypeId::kString) return bytes;
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return hex;
}

std::string EscapeForPath(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (escaped.size() >= kMaxPathPiece) break;
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) || c == '-' || c == '_' || c == '.';
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

}  // namespace

Transform Transform::Parse(std::string_view name) {
  const std::size_t bracket = std::min(name.find('['), name.size());
  const auto* known = std::ranges::find(kTransformNames, ToLower(name.substr(0, bracket)));
  if (known != kTransformNames.end()) {
    Transform transform{.kind = static_cast<TransformKind>(known - kTransformNames.begin())};
    if (bracket < name.size()) std::from_chars(name.begin() + bracket + 1, name.end(), transform.width);
    if (HasWidth(transform.kind) == (transform.width > 0) && EqualsIgnoreCase(transform.Name(), name)) {
      return transform;
    }
  }
  return {.kind = TransformKind::kVoid, .unknown_name = std::string(name)};
}

bool Transform::Accepts(const Type& source) const {
  using enum TypeId;
  const auto is = [&](auto... ids) { return ((source.id == ids) || ...); };
  if (source.nested() || !unknown_name.empty() || (HasWidth(kind) && width <= 0)) return false;
  switch (kind) {
    case TransformKind::kIdentity:
    case TransformKind::kVoid:
      return true;
    case TransformKind::kBucket:
      return !is(kBoolean, kFloat, kDouble);
    case TransformKind::kTruncate:
      return is(kInt, kLong, kDecimal, kString, kBinary);
    case TransformKind::kHour:
      return is(kTimestamp, kTimestampTz);
    default:
      return is(kDate, kTimestamp, kTimestampTz);
  }
}

Literal Transform::Apply(const Literal& value, const Type& source) const {
  if (!Accepts(source)) {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("cannot partition a column of type {} by {}", TypeName(source), Name()));
  }
  if (IsNull(value) || kind == TransformKind::kVoid) return {};
  if (kind == TransformKind::kIdentity) return value;
  if (kind == TransformKind::kBucket) return Bucket(value, source, width);
  if (kind == TransformKind::kTruncate) return Truncate(value, source, width);
  return SinceEpoch(kind, std::get<std::int64_t>(value), source);
}

Type Transform::ResultType(const Type& source) const {
  if (kind == TransformKind::kIdentity || kind == TransformKind::kTruncate || kind == TransformKind::kVoid) {
    return source;
  }
  return {.id = kind == TransformKind::kDay ? TypeId::kDate : TypeId::kInt};
}

std::string Transform::Name() const {
  if (!unknown_name.empty()) return unknown_name;
  const std::string_view name = kTransformNames.at(static_cast<std::size_t>(kind));
  return HasWidth(kind) ? fmt::format("{}[{}]", name, width) : std::string(name);
}

std::string PartitionSpec::PathOf(const std::vector<Literal>& partition, const Schema& schema) const {
  std::string path;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const PartitionField& field = fields[i];
    const Field* source = schema.FindById(field.source_id);
    const Type result = field.transform.ResultType(source != nullptr ? source->type : Type{});
    path += fmt::format("{}{}={}", i == 0 ? "" : "/", EscapeForPath(field.name),
                        EscapeForPath(FormatValue(partition.at(i), field.transform.kind, result)));
  }
  return path;
}

}  // namespace tarn::iceberg
