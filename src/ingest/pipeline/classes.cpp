#include "ingest/pipeline/classes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "base/text.h"
#include "catalog/ocsf.h"
#include "ingest/definition/named_values.h"
#include "ingest/mapping/compiler.h"
#include "ingest/mapping/conversions.h"

namespace tarn::ingest {
namespace {

using catalog::kAnyClass;
using catalog::kClassesProperty;
using Classes = std::set<std::string>;

/// What the steps of `spec` make of each text.
Classes RunSteps(const SourceDefinition& source, ValueSpec spec, const Classes& texts) {
  if (texts.empty() || texts.contains(kAnyClass) || (!spec.reshaped() && !spec.type)) return texts;
  spec.origin = ValueSpec::Origin::kFrom;
  spec.text = "text";
  spec.when.clear();
  spec.unless.clear();
  Program program(false);
  const Slot slot = program.fields().Add(spec.text);
  const std::vector<NamedValue> fields;
  const std::vector<NamedValue> columns = {{"class", std::move(spec)}};
  Column root;
  Compiler(source, fields, columns, program).AddColumn(columns[0], root);
  program.Freeze();
  Batch& batch = program.batch();
  for (const std::string& text : texts) {
    batch.BeginRow();
    batch.Set(slot, Value::Of(batch.arena().Copy(text), slot));
    batch.KeepRow();
  }
  program.Run();
  Classes results;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    const Value result = ToText((*root.children[0].values)[row], batch.arena());
    if (!result.null()) results.emplace(result.text());
  }
  return results;
}

/// Every text that the value can be. The definition has compiled, so it has no cycle.
Classes Possible(const SourceDefinition& source, ValueSpec spec) {
  using enum ValueSpec::Origin;
  if (spec.list() || spec.reaches()) return {kAnyClass};
  Classes given;
  if (const auto fallback = std::exchange(spec.fallback, std::nullopt)) given.insert(*fallback);
  for (const auto& [pattern, text] : spec.lookup) given.insert(text);
  given = RunSteps(source, {.line = spec.line, .type = spec.type}, given);
  if (!spec.lookup.empty()) return given;
  const ValueSpec* named = spec.origin == kFrom ? FindReferred(source, spec.text) : nullptr;
  Classes origins;
  if (spec.origin == kValue) {
    origins = {spec.text};
  } else if (spec.origin == kFirst) {
    for (const ValueSpec& choice : spec.first) origins.merge(Possible(source, choice));
  } else {
    origins = named == nullptr ? Classes{kAnyClass} : Possible(source, *named);
  }
  given.merge(RunSteps(source, std::move(spec), origins));
  return given;
}

std::string Spell(const Classes& classes) {
  const bool known = std::ranges::all_of(classes, [](const std::string& text) {
    return text == "0" ||
           (!text.empty() && text[0] != '0' && text.find_first_not_of("0123456789") == std::string::npos);
  });
  return known ? fmt::to_string(fmt::join(classes, ",")) : kAnyClass;
}

}  // namespace

std::string ClassesOf(const SourceDefinition& source) {
  const auto column = std::ranges::find_if(
      source.columns, [](const NamedValue& one) { return EqualsIgnoreCase(one.name, "class_uid"); });
  return column == source.columns.end() ? "" : Spell(Possible(source, column->value));
}

bool AddClasses(iceberg::Properties& properties, const std::string& classes) {
  const auto listed = properties.find(kClassesProperty);
  if (listed == properties.end()) return false;
  const std::string both = listed->second + "," + classes;
  Classes all;
  for (const auto part : std::views::split(both, ',')) all.emplace(part.begin(), part.end());
  all.erase("");
  const std::string before = std::exchange(listed->second, Spell(all));
  return listed->second != before;
}

}  // namespace tarn::ingest
