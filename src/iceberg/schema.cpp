#include "iceberg/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "base/error.h"
#include "base/text.h"

namespace tarn::iceberg {
namespace {

constexpr int kMaxDecimalPrecision = 38;

// In the order of TypeId.
constexpr std::array<std::string_view, 17> kTypeNames = {
    "boolean",     "int",    "long", "float", "double", "decimal", "date", "time", "timestamp",
    "timestamptz", "string", "uuid", "fixed", "binary", "struct",  "list", "map"};

const Field* FindIn(const std::vector<Field>& fields, int field_id, bool structs_only) {
  for (const Field& field : fields) {
    if (field.id == field_id) return &field;
    if (structs_only && field.type.id != TypeId::kStruct) continue;
    if (const Field* found = FindIn(field.type.fields, field_id, structs_only)) return found;
  }
  return nullptr;
}

// Names may themselves hold dots, so the path cannot be split beforehand.
const Field* FindIn(const std::vector<Field>& fields, std::string_view path) {
  if (const auto whole = std::ranges::find(fields, path, &Field::name); whole != fields.end()) return &*whole;
  for (const Field& field : fields) {
    if (!path.starts_with(field.name) || path[field.name.size()] != '.') continue;
    if (const Field* found = FindIn(field.type.fields, path.substr(field.name.size() + 1))) return found;
  }
  return nullptr;
}

int HighestIn(const std::vector<Field>& fields) {
  int highest = 0;
  for (const Field& field : fields) highest = std::max({highest, field.id, HighestIn(field.type.fields)});
  return highest;
}

void Number(std::vector<Field>& fields, int& last_id) {
  for (Field& field : fields) field.id = ++last_id;
  for (Field& field : fields) Number(field.type.fields, last_id);
}

/// The number between `before` and `after`, if that is all of `text`.
std::optional<int> NumberBetween(std::string_view text, std::string_view before, std::string_view after) {
  if (!text.starts_with(before)) return std::nullopt;
  int value = 0;
  const auto [rest, error] = std::from_chars(text.begin() + before.size(), text.end(), value);
  if (error != std::errc() || std::string_view(rest, text.end()) != after) return std::nullopt;
  return value;
}

}  // namespace

const Field* Schema::FindById(int field_id) const { return FindIn(fields, field_id, false); }

const Field* Schema::FindByPath(std::string_view path) const { return FindIn(fields, path); }

const Field* Schema::FindScalar(int field_id) const {
  const Field* field = FindIn(fields, field_id, true);
  return field != nullptr && !field->type.nested() ? field : nullptr;
}

int Schema::HighestFieldId() const { return HighestIn(fields); }

void Schema::AssignFreshIds() {
  std::vector<const Field*> identifiers;
  for (const int field_id : identifier_field_ids) {
    if (const Field* field = FindById(field_id)) identifiers.push_back(field);
  }
  int last_id = 0;
  Number(fields, last_id);
  identifier_field_ids.clear();
  for (const Field* field : identifiers) identifier_field_ids.push_back(field->id);
}

std::string TypeName(const Type& type) {
  const std::string_view name = kTypeNames.at(static_cast<std::size_t>(type.id));
  if (type.id == TypeId::kDecimal) return fmt::format("decimal({}, {})", type.precision, type.scale);
  if (type.id == TypeId::kFixed) return fmt::format("fixed[{}]", type.precision);
  if (!type.nested()) return std::string(name);
  std::string members;
  for (const Field& field : type.fields) {
    if (!members.empty()) members += ", ";
    if (type.id == TypeId::kStruct) members += field.name + ": ";
    members += TypeName(field.type);
  }
  return fmt::format("{}<{}>", name, members);
}

Type ParsePrimitiveType(std::string_view name) {
  std::string compact = ToLower(name);
  std::erase(compact, ' ');
  const std::string_view text = compact;
  if (const auto length = NumberBetween(text, "fixed[", "]"); length && *length > 0) {
    return {.id = TypeId::kFixed, .precision = *length};
  }
  if (const std::size_t comma = text.find(','); comma != std::string_view::npos) {
    const int precision = NumberBetween(text.substr(0, comma), "decimal(", "").value_or(0);
    const auto scale = NumberBetween(text.substr(comma), ",", ")");
    if (precision > 0 && precision <= kMaxDecimalPrecision && scale) {
      return {.id = TypeId::kDecimal, .precision = precision, .scale = *scale};
    }
  }
  Type type{.id = static_cast<TypeId>(std::ranges::find(kTypeNames, text) - kTypeNames.begin())};
  if (type.nested() || type.id == TypeId::kDecimal || type.id == TypeId::kFixed) {
    throw Error(ErrorCode::kUnsupported, fmt::format("the Iceberg type '{}' is not supported", name));
  }
  return type;
}

}  // namespace tarn::iceberg
