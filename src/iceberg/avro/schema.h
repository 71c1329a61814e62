#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tarn::iceberg::avro {

enum class Kind : std::uint8_t {
  kNull,
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kBytes,
  kString,
  kFixed,
  kEnum,
  kRecord,
  kArray,
  kMap,
  kUnion,
};

enum class Logical : std::uint8_t { kOther, kDecimal, kUuid };

inline constexpr int kNoFieldId = -1;

/// One type in the schema that a file was written with.
struct Node {
  Kind kind = Kind::kNull;
  Logical logical = Logical::kOther;
  int field_id = kNoFieldId;  ///< Of the record field that has this type.
  std::size_t size = 0;       ///< Of a fixed.
  /// A record's fields, a union's branches, or the one type of an array's items or a map's values.
  std::vector<Node> children;
};

/// Named types are expanded where they are used. Throws kCorrupt for a schema that is invalid, recursive or
/// far larger than any of Iceberg's.
Node ParseSchema(std::string_view text);

}  // namespace tarn::iceberg::avro
