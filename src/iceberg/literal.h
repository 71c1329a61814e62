#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "iceberg/schema.h"

namespace tarn::iceberg {

__extension__ using Int128 = __int128;

/// One value of a primitive type: int64 for int, long, date, time and timestamps; double for float and
/// double; Int128 for a decimal's unscaled value; bytes for string, uuid, fixed and binary. Monostate is
/// null.
using Literal = std::variant<std::monostate, bool, std::int64_t, double, Int128, std::string>;

/// The spec's single-value binary form, as bounds are stored.
std::string SerializeLiteral(const Literal& value, const Type& type);
/// Also reads a bound that was written before its column was widened.
Literal DeserializeLiteral(std::string_view bytes, const Type& type);

/// The bytes that a uuid, a fixed or a decimal takes where its length is fixed.
std::size_t FixedSize(const Type& type);

inline bool IsNull(const Literal& value) { return std::holds_alternative<std::monostate>(value); }
bool IsNan(const Literal& value);
/// Bytes compare unsigned. Null, NaN and values of different kinds are unordered.
std::partial_ordering Compare(const Literal& a, const Literal& b);
/// A total order for sorting and for bounds: null comes first, and -0.0 before +0.0.
bool Precedes(const Literal& a, const Literal& b);

/// Bytes that are equal exactly when the values are, with null equal to null and NaN to NaN.
std::string KeyOf(std::span<const Literal> values);

}  // namespace tarn::iceberg
