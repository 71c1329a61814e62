#include "iceberg/name_mapping.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace tarn::iceberg {
namespace {

constexpr int kDeepest = 256;

std::vector<MappedField> ParseFields(const nlohmann::json& list, int depth) {
  if (!list.is_array() || depth > kDeepest) throw Error(ErrorCode::kCorrupt, "not a name mapping");
  std::vector<MappedField> fields;
  for (const nlohmann::json& entry : list) {
    MappedField& field = fields.emplace_back();
    entry.at("names").get_to(field.names);
    if (const auto id = entry.find("field-id"); id != entry.end() && !id->is_null())
      field.field_id = id->get<int>();
    if (const auto children = entry.find("fields"); children != entry.end())
      field.fields = ParseFields(*children, depth + 1);
  }
  return fields;
}

}  // namespace

const MappedField* MappedField::Find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      fields, [&](const MappedField& field) { return std::ranges::count(field.names, name) > 0; });
  return found == fields.end() ? nullptr : &*found;
}

std::optional<MappedField> NameMappingOf(const TableMetadata& table) {
  const std::string text = table.Property("schema.name-mapping.default", "");
  if (text.empty()) return std::nullopt;
  try {
    return MappedField{.fields = ParseFields(nlohmann::json::parse(text), 0)};
  } catch (const std::exception&) {
    throw Error(ErrorCode::kCorrupt,
                "the table at '" + table.location + "' has an invalid schema.name-mapping.default");
  }
}

}  // namespace tarn::iceberg
