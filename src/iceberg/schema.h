#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tarn::iceberg {

enum class TypeId : std::uint8_t {
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kDecimal,
  kDate,
  kTime,
  kTimestamp,
  kTimestampTz,
  kString,
  kUuid,
  kFixed,
  kBinary,
  kStruct,
  kList,
  kMap,
};

struct Field;

struct Type {
  TypeId id = TypeId::kString;
  int precision = 0;  ///< Of a decimal, or the length of a fixed.
  int scale = 0;
  /// A struct's fields, a list's "element", or a map's "key" and "value".
  std::vector<Field> fields;

  bool nested() const { return id >= TypeId::kStruct; }
};

struct Field {
  int id = 0;
  std::string name;
  Type type;
  bool required = false;
  std::string doc;
};

struct Schema {
  int id = 0;
  std::vector<Field> fields;
  std::vector<int> identifier_field_ids;

  /// At any depth; null if there is none.
  const Field* FindById(int field_id) const;
  /// By dotted path, such as "src_endpoint.ip" or "resources.element.uid"; null if there is none.
  const Field* FindByPath(std::string_view path) const;
  /// Like FindById(), but only a primitive outside every list and map: one with a single value in each row.
  const Field* FindScalar(int field_id) const;
  int HighestFieldId() const;
  /// Numbers every field from 1, as Iceberg does for a new table.
  void AssignFreshIds();
};

/// The type as Iceberg spells it, such as "timestamptz" or "decimal(9, 2)".
std::string TypeName(const Type& type);
/// The reverse, for primitive types. Throws kUnsupported for any other name.
Type ParsePrimitiveType(std::string_view name);

}  // namespace tarn::iceberg
