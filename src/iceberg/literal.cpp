#include "iceberg/literal.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <utility>

#include "base/error.h"

namespace tarn::iceberg {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they lie in memory");

template <typename T>
std::string ToBytes(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename T>
T FromBytes(std::string_view bytes) {
  T value;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

template <typename T>
const T& As(const Literal& value, const Type& type) {
  if (const T* held = std::get_if<T>(&value)) return *held;
  throw Error(ErrorCode::kInternal, "a value is not of its type, " + TypeName(type));
}

/// Big-endian two's complement in the fewest bytes.
std::string DecimalToBytes(Int128 value) {
  std::string bytes;
  while (true) {
    const auto lowest = static_cast<std::int8_t>(value);
    bytes.insert(bytes.begin(), static_cast<char>(lowest));
    if (value == lowest) return bytes;
    value >>= 8;
  }
}

Int128 DecimalFromBytes(std::string_view bytes) {
  Int128 value = static_cast<std::int8_t>(bytes.front()) < 0 ? -1 : 0;
  for (const char byte : bytes) value = (value << 8) | static_cast<std::uint8_t>(byte);
  return value;
}

}  // namespace

std::string SerializeLiteral(const Literal& value, const Type& type) {
  switch (type.id) {
    case TypeId::kBoolean:
      return ToBytes(As<bool>(value, type));
    case TypeId::kInt:
    case TypeId::kDate: {
      const std::int64_t number = As<std::int64_t>(value, type);
      if (!std::in_range<std::int32_t>(number)) {
        throw Error(ErrorCode::kLimitExceeded, "a value does not fit the 32 bits of type " + TypeName(type));
      }
      return ToBytes(static_cast<std::int32_t>(number));
    }
    case TypeId::kLong:
    case TypeId::kTime:
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      return ToBytes(As<std::int64_t>(value, type));
    case TypeId::kFloat:
      return ToBytes(static_cast<float>(As<double>(value, type)));
    case TypeId::kDouble:
      return ToBytes(As<double>(value, type));
    case TypeId::kDecimal:
      return DecimalToBytes(As<Int128>(value, type));
    default:
      return As<std::string>(value, type);
  }
}

Literal DeserializeLiteral(std::string_view bytes, const Type& type) {
  switch (type.id) {
    case TypeId::kBoolean:
      if (bytes.size() == 1) return bytes[0] != 0;
      break;
    case TypeId::kInt:
    case TypeId::kDate:
    case TypeId::kLong:
      if (bytes.size() == sizeof(std::int32_t)) return std::int64_t{FromBytes<std::int32_t>(bytes)};
      [[fallthrough]];
    case TypeId::kTime:
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      if (bytes.size() == sizeof(std::int64_t)) return FromBytes<std::int64_t>(bytes);
      break;
    case TypeId::kFloat:
    case TypeId::kDouble:
      if (bytes.size() == sizeof(float)) return double{FromBytes<float>(bytes)};
      if (bytes.size() == sizeof(double)) return FromBytes<double>(bytes);
      break;
    case TypeId::kDecimal:
      if (!bytes.empty() && bytes.size() <= sizeof(Int128)) return DecimalFromBytes(bytes);
      break;
    default:
      return std::string(bytes);
  }
  throw Error(ErrorCode::kCorrupt, fmt::format("a stored {} has {} bytes", TypeName(type), bytes.size()));
}

std::size_t FixedSize(const Type& type) {
  constexpr std::size_t kUuidSize = 16;
  if (type.id == TypeId::kUuid) return kUuidSize;
  if (type.id == TypeId::kFixed) return static_cast<std::size_t>(type.precision);
  Int128 limit = 1;
  for (int digit = 0; digit < type.precision; ++digit) limit *= 10;
  return SerializeLiteral(limit - 1, type).size();
}

bool IsNan(const Literal& value) {
  const double* number = std::get_if<double>(&value);
  return number != nullptr && std::isnan(*number);
}

std::partial_ordering Compare(const Literal& a, const Literal& b) {
  if (a.index() != b.index() || IsNull(a)) return std::partial_ordering::unordered;
  return a <=> b;
}

bool Precedes(const Literal& a, const Literal& b) {
  const auto* x = std::get_if<double>(&a);
  const auto* y = std::get_if<double>(&b);
  return x != nullptr && y != nullptr ? std::strong_order(*x, *y) < 0 : a < b;
}

std::string KeyOf(std::span<const Literal> values) {
  std::string key;
  const auto append_bytes = [&](const auto& fixed) {
    key.append(reinterpret_cast<const char*>(&fixed), sizeof fixed);
  };
  for (const Literal& value : values) {
    key += static_cast<char>(value.index());
    if (const auto* flag = std::get_if<bool>(&value)) append_bytes(*flag);
    if (const auto* number = std::get_if<std::int64_t>(&value)) append_bytes(*number);
    if (const auto* real = std::get_if<double>(&value))
      append_bytes(std::isnan(*real) ? std::nan("") : *real);
    if (const auto* decimal = std::get_if<Int128>(&value)) append_bytes(*decimal);
    if (const auto* bytes = std::get_if<std::string>(&value)) {
      append_bytes(bytes->size());
      key += *bytes;
    }
  }
  return key;
}

}  // namespace tarn::iceberg
