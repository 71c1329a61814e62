#include <algorithm>
#include <array>
#include <iterator>

#include "ingest/definition/yaml_reader.h"

#include "ingest/definition/spelling.h"

namespace tarn::ingest {
namespace {

using Origin = ValueSpec::Origin;

std::vector<NamedValue> NamedValues(const YamlReader& yaml, const YAML::Node& map) {
  std::vector<NamedValue> values;
  for (const auto& [name, value] : yaml.Entries(map)) values.push_back({name, ParseValue(yaml, value)});
  return values;
}

std::vector<ValueSpec> Choices(const YamlReader& yaml, const YAML::Node& list) {
  if (!list.IsSequence() || list.size() == 0) yaml.Refuse(list, "expected a list of values");
  std::vector<ValueSpec> choices;
  for (const auto& item : list) choices.push_back(ParseValue(yaml, item));
  return choices;
}

void ParseOrigin(const YamlReader& yaml, const YAML::Node& node, ValueSpec& value) {
  constexpr std::array kOrigins = {"from", "value", "first", "join", "sum", "each", "items", "sql"};
  if (std::ranges::count_if(kOrigins, [&](const char* key) { return node[key].IsDefined(); }) != 1) {
    yaml.Refuse(node, "a value needs exactly one of from, value, first, join, sum, each, items and sql",
                "{from: NAME} takes a field of the record");
  }
  if (node["from"]) {
    value.text = yaml.Text(node["from"]);
  } else if (node["value"] && node["value"].IsSequence()) {
    value.origin = Origin::kList;
    value.items = yaml.Texts(node["value"]);
  } else if (node["value"]) {
    value.origin = Origin::kValue;
    value.text = yaml.Text(node["value"]);
  } else if (node["first"]) {
    value.origin = Origin::kFirst;
    value.first = Choices(yaml, node["first"]);
  } else if (node["join"]) {
    value.origin = Origin::kJoin;
    value.items = yaml.Texts(node["join"]);
    value.text = yaml.OptionalText(node, "with").value_or("");
  } else if (node["sum"]) {
    value.origin = Origin::kSum;
    for (const auto& [name, factor] : yaml.Entries(node["sum"])) {
      value.items.push_back(name);
      value.factors.push_back(yaml.Integer(factor));
    }
  } else if (node["items"]) {
    value.origin = Origin::kItems;
    for (const YAML::Node& item : yaml.Items(node["items"])) value.structs.push_back(NamedValues(yaml, item));
    if (value.structs.empty()) yaml.Refuse(node["items"], "expected a list of structs");
  } else if (node["sql"]) {
    value.origin = Origin::kSql;
    value.text = yaml.Text(node["sql"]);
  } else {
    value.origin = Origin::kEach;
    value.text = yaml.Text(node["each"]);
    if (node["item"]) {
      value.columns = {{"", ParseValue(yaml, node["item"])}};
    } else if (node["columns"]) {
      value.columns = NamedValues(yaml, node["columns"]);
    }
  }
  if (value.origin != Origin::kEach && (node["item"] || node["columns"]))
    yaml.Refuse(node, "item and columns belong to each", "write each: NAME in place of from: NAME");
}

void ParseReach(const YamlReader& yaml, const YAML::Node& node, ValueSpec& value) {
  if (node["parse"])
    value.parse = static_cast<ValueSpec::Syntax>(yaml.Choice(node["parse"], "parser", {"json", "kv"}));
  value.find = ParseTests(yaml, node["find"]);
  if (node["at"]) value.at = yaml.Integer(node["at"]);
  value.get = yaml.OptionalText(node, "get");
}

void ParseType(const YamlReader& yaml, const YAML::Node& node, ValueSpec& value) {
  if (node["type"]) {
    value.type = static_cast<ValueType>(yaml.Choice(
        node["type"], "type",
        {"string", "json", "int", "long", "double", "boolean", "port", "ip", "timestamp", "epoch_ms"}));
  }
  value.time.formats = yaml.Texts(node["format"]);
  value.time.zone = yaml.OptionalText(node, "zone");
  if (node["year"]) {
    const std::int64_t year = yaml.Integer(node["year"]);
    if (year < 1000 || year > 9999) yaml.Refuse(node["year"], "a year has four digits");
    value.time.year = static_cast<int>(year);
  }
}

void ParseSteps(const YamlReader& yaml, const YAML::Node& node, ValueSpec& value) {
  value.pair = yaml.OptionalText(node, "pair");
  value.absent = yaml.Texts(node["absent"]);
  value.part = yaml.OptionalText(node, "part");
  value.after = yaml.OptionalText(node, "after");
  value.after_last = yaml.OptionalText(node, "after_last");
  value.before = yaml.OptionalText(node, "before");
  value.match = yaml.OptionalText(node, "match");
  value.decode = yaml.OptionalText(node, "decode");
  value.letter_case = yaml.OptionalText(node, "case");
  if (node["scale"]) value.scale = yaml.Integer(node["scale"]);
  if (node["lookup"]) {
    for (const auto& [pattern, text] : yaml.Entries(node["lookup"]))
      value.lookup.emplace_back(pattern, yaml.Text(text));
  }
  value.fallback = yaml.OptionalText(node, "default");
  value.when = ParseTests(yaml, node["when"]);
  value.unless = ParseTests(yaml, node["unless"]);
  value.split = yaml.OptionalText(node, "split");
  if (value.split && value.split->empty()) yaml.Refuse(node["split"], "split needs a separator");
  if (node["optional"]) value.optional = yaml.Flag(node["optional"]);
}

[[noreturn]] void RefuseRemoval(const YamlReader& yaml, const YAML::Node& map, const std::string& name,
                                const std::vector<NamedValue>& values) {
  std::vector<std::string> names;
  std::ranges::transform(values, std::back_inserter(names), &NamedValue::name);
  const auto inner =
      std::ranges::find_if(names, [&](const std::string& one) { return one.starts_with(name + "."); });
  // An empty value has the line of whatever follows it.
  const auto entry =
      std::find_if(map.begin(), map.end(), [&](const auto& one) { return one.first.Scalar() == name; });
  yaml.Refuse(entry->first, "'" + name + "' has no value, and no base has it to be removed",
              inner != names.end() ? "remove a struct's columns one by one, such as " + *inner
                                   : DidYouMean(name, names, "give it a value, or leave it out"));
}

}  // namespace

std::vector<FieldTest> ParseTests(const YamlReader& yaml, const YAML::Node& map) {
  std::vector<FieldTest> tests;
  if (!map) return tests;
  for (const auto& [name, patterns] : yaml.Entries(map)) tests.push_back({name, yaml.Texts(patterns)});
  if (tests.empty()) yaml.Refuse(map, "a condition needs a name and a pattern");
  return tests;
}

ValueSpec ParseValue(const YamlReader& yaml, const YAML::Node& node) {
  ValueSpec value{.line = yaml.Line(node)};
  if (node.IsSequence()) {
    value.origin = Origin::kFirst;
    value.first = Choices(yaml, node);
  } else if (node.IsMap()) {
    yaml.ExpectKeys(
        node, {"from",    "value", "first", "join",       "with",   "sum",    "each",  "columns", "pair",
               "absent",  "part",  "after", "after_last", "before", "decode", "case",  "scale",   "lookup",
               "default", "type",  "when",  "unless",     "split",  "item",   "items", "sql",     "parse",
               "find",    "at",    "get",   "match",      "format", "zone",   "year",  "optional"});
    ParseOrigin(yaml, node, value);
    ParseReach(yaml, node, value);
    ParseSteps(yaml, node, value);
    ParseType(yaml, node, value);
  } else {
    value.text = yaml.Text(node);
  }
  return value;
}

void ParseNamedValues(const YamlReader& yaml, const YAML::Node& map, std::vector<NamedValue>& values) {
  if (!map) return;
  for (const auto& [name, node] : yaml.Entries(map)) {
    const auto inherited = std::ranges::find(values, name, &NamedValue::name);
    if (inherited == values.end()) {
      if (node.IsNull()) RefuseRemoval(yaml, map, name, values);
      values.push_back({name, ParseValue(yaml, node)});
    } else if (node.IsNull()) {
      values.erase(inherited);
    } else {
      inherited->value = ParseValue(yaml, node);
    }
  }
}

}  // namespace tarn::ingest
