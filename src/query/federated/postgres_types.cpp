#include "query/federated/postgres_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "base/time.h"
#include "query/federated/decimal_text.h"

namespace tarn::query::federated {
namespace {

using iceberg::Literal;
using iceberg::Type;
using iceberg::TypeId;
using enum iceberg::TypeId;

// The oids of built-in types never change.
constexpr Oid kInt8Oid = 20, kFloat8Oid = 701, kTextOid = 25, kInetOid = 869, kNumericOid = 1700;

struct BuiltIn {
  Oid oid;
  TypeId type;
  std::string_view name;
};

// The first of each of our types is the one that it is fetched as.
constexpr auto kBuiltIns = std::to_array<BuiltIn>({
    {16, kBoolean, "bool"},
    {23, kInt, "int4"},
    {21, kInt, "int2"},
    {kInt8Oid, kLong, "int8"},
    {700, kFloat, "float4"},
    {kFloat8Oid, kDouble, "float8"},
    {1082, kDate, "date"},
    {1083, kTime, "time"},
    {1114, kTimestamp, "timestamp"},
    {1184, kTimestampTz, "timestamptz"},
    {2950, kUuid, "uuid"},
    {17, kBinary, "bytea"},
    {kTextOid, kString, "text"},
    {1043, kString, "varchar"},
});

constexpr std::size_t kUuidSize = 16;
// PostgreSQL counts from 2000-01-01.
constexpr std::int64_t kEpochDays = 10957;
constexpr Micros kEpochMicros = kEpochDays * kMicrosPerDay;
// The years 1 to 9999, which both databases hold.
constexpr std::int64_t kFirstDay = -719162, kLastDay = 2932896;

const BuiltIn* FindBuiltIn(Oid oid) {
  const auto* found = std::ranges::find(kBuiltIns, oid, &BuiltIn::oid);
  return found == kBuiltIns.end() ? nullptr : found;
}

std::optional<Type> DecimalOf(int modifier) {
  constexpr int kHeader = 4;
  const int precision = (modifier - kHeader) >> 16;
  const int scale = (modifier - kHeader) & 0x7ff;  // A negative one reads as over 1,000.
  if (modifier < kHeader || precision > 38 || scale > precision) return std::nullopt;
  return Type{kDecimal, precision, scale};
}

bool IsInteger(TypeId type) { return type == kInt || type == kLong; }

/// Reads the parts of one value, whose numbers are big-endian.
class Bytes {
 public:
  explicit Bytes(std::string_view bytes) : rest_(bytes) {}

  std::string_view Take(std::size_t size) {
    if (size > rest_.size()) throw Error(ErrorCode::kQueryFailed, "the server sent a malformed value");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename Integer>
  Integer Take() {
    std::uint64_t number = 0;
    for (const char byte : Take(sizeof(Integer))) number = (number << 8) | static_cast<unsigned char>(byte);
    return static_cast<Integer>(number);
  }

 private:
  std::string_view rest_;
};

template <typename Integer>
PostgresParameter Binary(Oid type, Integer number) {
  std::string bytes;
  for (std::size_t i = sizeof(Integer); i-- > 0;)
    bytes += static_cast<char>(static_cast<std::uint64_t>(number) >> (8 * i));
  return {type, std::move(bytes), true};
}

/// Empty if it is too late for DuckDB, whose count starts 30 years sooner.
template <typename Integer>
std::optional<Literal> SinceUnixEpoch(Integer count, std::int64_t epoch) {
  constexpr std::int64_t kInfinity = std::numeric_limits<Integer>::max();
  if (count == kInfinity) return kInfinity;
  if (count == std::numeric_limits<Integer>::min()) return -kInfinity;
  if (count >= kInfinity - epoch) return std::nullopt;
  return count + epoch;
}

std::optional<Literal> DecodeScalar(std::string_view text, const Type& type) {
  Bytes bytes(text);
  switch (type.id) {
    case kBoolean:
      return bytes.Take<std::uint8_t>() != 0;
    case kInt:
      return std::int64_t{bytes.Take<std::int32_t>()};
    case kLong:
    case kTime:
      return bytes.Take<std::int64_t>();
    case kFloat:
      return double{std::bit_cast<float>(bytes.Take<std::uint32_t>())};
    case kDouble:
      return std::bit_cast<double>(bytes.Take<std::uint64_t>());
    case kDecimal:
      return ParseDecimal(text, type);
    case kDate:
      return SinceUnixEpoch(bytes.Take<std::int32_t>(), kEpochDays);
    case kTimestamp:
    case kTimestampTz:
      return SinceUnixEpoch(bytes.Take<std::int64_t>(), kEpochMicros);
    case kUuid:
      return std::string(bytes.Take(kUuidSize));
    default:
      return std::string(text);
  }
}

}  // namespace

RemoteColumn DescribeColumn(std::string name, std::string spelling, const PostgresType& type) {
  RemoteColumn column{.name = std::move(name), .remote_type = std::move(spelling)};
  if (type.dimensions > 1) return column;
  if (const BuiltIn* known = FindBuiltIn(type.oid)) column.type = {known->type};
  if (type.oid == kNumericOid) {
    column.type = DecimalOf(type.modifier).value_or(Type{kString});
    column.unbounded_number = column.type.id == kString;
  }
  if (type.dimensions == 1) column.type = ListOf(column.type);
  return column;
}

bool PostgresConverts(const RemoteColumn& column, const Type& type) {
  if (type.id == kString) return true;
  if (column.type.nested() != type.nested()) return false;
  const TypeId from = column.unbounded_number ? kDecimal : ElementOf(column.type).id;
  const TypeId to = ElementOf(type).id;
  return to == from || to == kString || (IsInteger(from) && (IsInteger(to) || to == kDecimal)) ||
         (to == kDouble && (from == kFloat || from == kDecimal)) ||
         (from == kTimestamp && to == kTimestampTz);
}

std::string FetchExpression(const std::string& column, const PostgresType& from, const Type& type) {
  const TypeId to = ElementOf(type).id;
  const std::string_view brackets = type.nested() ? "[]" : "";
  // A plain cast of an address would add /32 to it, and so it would not equal the one in a log.
  if (to == kString && from.oid == kInetOid) {
    if (from.dimensions == 0) return fmt::format("pg_catalog.abbrev({})", column);
    return fmt::format("{}::pg_catalog.text::pg_catalog.text{}", column, brackets);
  }
  const auto* fetched = std::ranges::find(kBuiltIns, to == kDecimal ? kString : to, &BuiltIn::type);
  return fmt::format("{}::pg_catalog.{}{}", column, fetched->name, brackets);
}

RemoteValue DecodeValue(std::string_view bytes, const Definition& table, const iceberg::Field& column) {
  const Type& type = ElementOf(column.type);
  const auto decode = [&](std::string_view scalar) {
    std::optional<Literal> value = DecodeScalar(scalar, type);
    if (value) return std::move(*value);
    throw Misfit(
        table, column,
        type.id == kDecimal ? "NaN, infinity or a number with more digits" : "a time too far in the future");
  };
  if (!column.type.nested()) return decode(bytes);

  Bytes array(bytes);
  const auto dimensions = array.Take<std::int32_t>();
  if (dimensions > 1) throw Misfit(table, column, "an array of several dimensions");
  std::vector<Literal> elements;
  if (dimensions == 0) return elements;
  array.Take(8);  // Whether it has NULLs, and its elements' type.
  const auto count = array.Take<std::int32_t>();
  array.Take(4);  // Its first index.
  for (std::int32_t i = 0; i < count; ++i) {
    const auto size = array.Take<std::int32_t>();
    elements.push_back(size < 0 ? Literal() : decode(array.Take(static_cast<std::size_t>(size))));
  }
  return elements;
}

bool IsReadUnchanged(const PostgresType& column, const Type& type) {
  if (column.dimensions != 0) return false;
  const BuiltIn* known = FindBuiltIn(column.oid);
  if (type.id == kDecimal) return true;
  return known != nullptr && (type.id != kString || known->type == kString);
}

std::optional<PostgresParameter> EncodeValue(const Literal& value, const Type& type,
                                             const PostgresType& column) {
  const auto number = [&] { return std::get<std::int64_t>(value); };
  const auto held = [](std::int64_t day) { return day >= kFirstDay && day <= kLastDay; };
  switch (type.id) {
    case kBoolean:
      return Binary(column.oid, static_cast<std::uint8_t>(std::get<bool>(value)));
    case kInt:
    case kLong:
      return Binary(kInt8Oid, number());
    case kFloat:
    case kDouble:
      // Both take NaN to equal itself, and to be greater than every number.
      return Binary(kFloat8Oid, std::bit_cast<std::uint64_t>(std::get<double>(value)));
    case kDecimal:
      return PostgresParameter{kNumericOid,
                               fmt::format("{}e-{}", std::get<iceberg::Int128>(value), type.scale)};
    case kDate:
      if (!held(number())) return std::nullopt;
      return Binary(column.oid, static_cast<std::int32_t>(number() - kEpochDays));
    case kTime:
      return Binary(column.oid, number());
    case kTimestamp:
    case kTimestampTz:
      if (!held(FloorDiv(number(), kMicrosPerDay))) return std::nullopt;
      return Binary(column.oid, number() - kEpochMicros);
    case kString:
      if (std::get<std::string>(value).find('\0') != std::string::npos) return std::nullopt;
      return PostgresParameter{kTextOid, std::get<std::string>(value)};
    case kBinary:
      return PostgresParameter{column.oid, std::get<std::string>(value), true};
    default:
      return std::nullopt;
  }
}

}  // namespace tarn::query::federated
