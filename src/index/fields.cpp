#include "index/fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "index/field_names.h"

namespace tarn::index {
namespace {

using iceberg::TableMetadata;
using iceberg::TypeId;
using Fields = std::vector<IndicatorField>;

void AddTextLeaves(const iceberg::Field& field, IndicatorField leaf, Fields& leaves) {
  if (field.type.id == TypeId::kString) {
    leaf.field_id = field.id;
    leaves.push_back(std::move(leaf));
  } else if (field.type.id == TypeId::kList) {
    leaf.in_list = true;
    AddTextLeaves(field.type.fields[0], std::move(leaf), leaves);
  } else if (field.type.id == TypeId::kStruct) {
    leaf.path.emplace_back();
    for (const iceberg::Field& member : field.type.fields) {
      leaf.path.back() = member.name;
      AddTextLeaves(member, leaf, leaves);
    }
  }
}

std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n\"`";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kBlank)));
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

/// One item of a property's list.
struct Mention {
  std::string column;
  std::string kind;
};

std::vector<Mention> Mentions(const TableMetadata& table, std::string_view property) {
  std::vector<Mention> mentions;
  const std::string list = ToLower(table.Property(property, ""));
  for (const auto part : std::views::split(list, ',')) {
    const std::string_view item = Trimmed({part.begin(), part.end()});
    const std::size_t colon = property == kFieldsProperty ? item.rfind(':') : std::string_view::npos;
    if (item.empty()) continue;
    mentions.push_back({std::string(Trimmed(item.substr(0, colon))),
                        colon == std::string_view::npos ? "" : std::string(Trimmed(item.substr(colon + 1)))});
  }
  return mentions;
}

std::optional<FieldKind> KindNamed(std::string_view name) {
  const auto found = std::ranges::find(KindNames(), name);
  if (found == KindNames().end()) return std::nullopt;
  return static_cast<FieldKind>(found - KindNames().begin());
}

/// A table's text leaves, under all the names that they have had.
class TextLeaves {
 public:
  explicit TextLeaves(const TableMetadata& table) {
    Add(table.schema());
    for (const iceberg::Schema& schema : std::views::reverse(table.schemas)) {
      if (schema.id != table.current_schema_id) Add(schema);
    }
  }

  const Fields& present() const { return by_schema_.front(); }

  /// The leaves at or under a name in lower case, in the latest schema that has any.
  std::vector<int> Under(const std::string& column) const {
    std::vector<int> ids;
    for (const Fields& leaves : by_schema_) {
      for (const IndicatorField& leaf : leaves) {
        if (ToLower(fmt::format("{}.", fmt::join(leaf.path, "."))).starts_with(column + "."))
          ids.push_back(leaf.field_id);
      }
      if (!ids.empty()) break;
    }
    return ids;
  }

  std::map<int, FieldKind> KindsByName() const {
    std::map<int, FieldKind> kinds;
    std::set<std::pair<int, iceberg::ColumnPath>> tried;
    for (const IndicatorField& leaf : by_schema_ | std::views::join) {
      if (kinds.contains(leaf.field_id) || !tried.emplace(leaf.field_id, leaf.path).second) continue;
      if (const std::optional<FieldKind> kind = KindByName(leaf.path)) kinds[leaf.field_id] = *kind;
    }
    return kinds;
  }

 private:
  void Add(const iceberg::Schema& schema) {
    Fields& leaves = by_schema_.emplace_back();
    for (const iceberg::Field& field : schema.fields) AddTextLeaves(field, {.path = {field.name}}, leaves);
  }

  /// The present schema, then ever older ones.
  std::vector<Fields> by_schema_;
};

}  // namespace

std::vector<IndicatorField> IndicatorFields(const TableMetadata& table) {
  const TextLeaves leaves(table);
  std::map<int, FieldKind> kinds = leaves.KindsByName();
  for (const Mention& mention : Mentions(table, kExcludeProperty)) {
    for (const int id : leaves.Under(mention.column)) kinds.erase(id);
  }
  for (const Mention& mention : Mentions(table, kFieldsProperty)) {
    for (const int id : leaves.Under(mention.column)) {
      FieldKind& kind = kinds.try_emplace(id, FieldKind::kAny).first->second;
      kind = KindNamed(mention.kind).value_or(kind);
    }
  }
  for (const Mention& mention : Mentions(table, kWordsProperty)) {
    for (const int id : leaves.Under(mention.column)) kinds[id] = FieldKind::kWords;
  }
  Fields fields;
  for (const IndicatorField& leaf : leaves.present()) {
    if (const auto kind = kinds.find(leaf.field_id); kind != kinds.end())
      fields.emplace_back(leaf).kind = kind->second;
  }
  return fields;
}

bool IsIndexed(const TableMetadata& table) {
  const char* usual = table.properties.contains("tarn.source") ? "true" : "false";
  return EqualsIgnoreCase(table.Property(kEnabledProperty, usual), "true");
}

void CheckIndexProperties(const TableMetadata& table, const TableMetadata* before) {
  for (const char* property : {kFieldsProperty, kExcludeProperty, kWordsProperty}) {
    const std::string value = table.Property(property, "");
    if (value.empty() || (before != nullptr && before->Property(property, "") == value)) continue;
    const TextLeaves leaves(table);
    for (const Mention& mention : Mentions(table, property)) {
      if (!mention.kind.empty() && !KindNamed(mention.kind)) {
        throw Error(ErrorCode::kInvalidSql,
                    fmt::format("the property {} names the unknown kind {:.60?}", property, mention.kind),
                    Hint{fmt::format("write COLUMN:KIND, with one of {}", fmt::join(KindNames(), ", "))});
      }
      if (!leaves.Under(mention.column).empty()) continue;
      throw Error(ErrorCode::kInvalidSql,
                  fmt::format("the property {} names {:.60?}, which is not a column of text", property,
                              mention.column),
                  Hint{"list columns between commas, as in 'src.ip, tags'; they may be in structs and lists, "
                       "not maps"});
    }
  }
}

const std::vector<std::string_view>& KindNames() {
  static const std::vector<std::string_view> names = {"address", "domain", "hash", "user",
                                                      "id",      "words",  "any"};
  return names;
}

}  // namespace tarn::index
