#include "ingest/pipeline/index_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "iceberg/change_metadata.h"
#include "iceberg/columns.h"
#include "index/field_names.h"
#include "ingest/definition/index_spec.h"
#include "ingest/definition/sections.h"
#include "ingest/definition/spelling.h"

namespace tarn::ingest {
namespace {

using Columns = std::vector<IndexSpec::Column>;

iceberg::ColumnPath SplitPath(std::string_view name) {
  iceberg::ColumnPath path;
  for (const auto part : std::views::split(name, '.')) path.emplace_back(part.begin(), part.end());
  return path;
}

bool HoldsText(const iceberg::Field& field) {
  return field.type.id == iceberg::TypeId::kString || std::ranges::any_of(field.type.fields, HoldsText);
}

IndexSpec ReadSpec(const SourceLibrary& library, const SourceDefinition& source) {
  IndexSpec spec;
  for (const Section& section : SectionsOf(library, source.name, "index")) {
    const SourceDefinition file{.files = {{section.file}}};
    ParseIndex(YamlReader(file), section.node, spec);
    for (Columns* columns : {&spec.fields, &spec.exclude, &spec.words}) {
      for (IndexSpec::Column& column : *columns) {
        if (column.file.empty()) column.file = section.file;
      }
    }
  }
  return spec;
}

/// A column of type `ip` holds addresses, whatever its name.
void AddAddressColumns(const SourceDefinition& source, IndexSpec& spec) {
  for (const NamedValue& column : source.columns) {
    const auto names_it = [&](const IndexSpec::Column& named) {
      return (column.name + ".").starts_with(named.name + ".");
    };
    if (column.value.type == ValueType::kIp && !index::KindByName(SplitPath(column.name)) &&
        std::ranges::none_of(spec.fields, names_it) && std::ranges::none_of(spec.exclude, names_it))
      spec.fields.push_back({column.name, "address"});
  }
}

/// A base's or a family's section may name columns that only some of its heirs have.
std::string ListOf(const Columns& named, const SourceDefinition& source, const iceberg::Schema& schema) {
  std::vector<std::string> items;
  for (const IndexSpec::Column& column : named) {
    const iceberg::Field* field = column.name.empty() ? nullptr : FindColumn(schema, SplitPath(column.name));
    if (field != nullptr && HoldsText(*field)) {
      items.push_back(column.kind.empty() ? column.name : column.name + ":" + column.kind);
    } else if (source.tables == nullptr && column.file == source.files.front().name) {
      std::vector<std::string> known;
      std::ranges::transform(source.columns, std::back_inserter(known), &NamedValue::name);
      const std::string rule = "name a column that holds text, not a field of the record";
      throw Error(ErrorCode::kInvalidConfig,
                  fmt::format("{}:{}: the index names '{}', which is not a column of text", column.file,
                              column.line, column.name),
                  Hint{field == nullptr ? DidYouMean(column.name, known, rule) : rule});
    }
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

}  // namespace

IndexSettings::IndexSettings(const SourceLibrary& library, const SourceDefinition& source) {
  IndexSpec spec = MayHaveSection(source, "index") ? ReadSpec(library, source) : IndexSpec();
  AddAddressColumns(source, spec);
  const bool names_any = !spec.fields.empty() || !spec.exclude.empty() || !spec.words.empty();
  const iceberg::Schema columns =
      names_any ? Mapper(source, Mapper::Scope::kAll).Schema() : iceberg::Schema();
  properties_ = {{index::kEnabledProperty, spec.enabled ? fmt::to_string(*spec.enabled) : ""},
                 {index::kFieldsProperty, ListOf(spec.fields, source, columns)},
                 {index::kExcludeProperty, ListOf(spec.exclude, source, columns)},
                 {index::kWordsProperty, ListOf(spec.words, source, columns)}};
  std::erase_if(properties_, [](const auto& property) { return property.second.empty(); });
}

TargetTable IndexSettings::Apply(const catalog::Warehouse& warehouse, TargetTable table) const {
  if (!Adapt(table.metadata)) return table;
  const auto lease = warehouse.catalog().leases().Take();
  iceberg::ChangeMetadata change(warehouse.store(),
                                 [&](iceberg::TableMetadata& newest) { return Adapt(newest); });
  static_cast<void>(warehouse.Commit({{table.name, &change}}));
  return table;
}

bool IndexSettings::Adapt(iceberg::TableMetadata& table) const {
  // Each line is a property as the definition last set it, so one that it leaves alone stays the user's.
  const std::string before = table.Property(index::kDefinedProperty, "");
  std::string after;
  for (const std::string key :
       {index::kEnabledProperty, index::kFieldsProperty, index::kExcludeProperty, index::kWordsProperty}) {
    if (const auto set = properties_.find(key); set != properties_.end()) {
      const std::string line = fmt::format("{}={}\n", key, set->second);
      after += line;
      if (before.find(line) == std::string::npos) table.properties[key] = set->second;
    } else if (before.find(key + "=") != std::string::npos) {
      table.properties.erase(key);
    }
  }
  if (after == before) return false;
  table.properties[index::kDefinedProperty] = after;
  return true;
}

}  // namespace tarn::ingest
