#include "ingest/definition/source_definition.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <set>

#include "base/error.h"

namespace tarn::ingest {
namespace {

using Origin = ValueSpec::Origin;

constexpr std::array<std::string_view, 10> kTypeNames = {"string",  "json", "int", "long",      "double",
                                                         "boolean", "port", "ip",  "timestamp", "epoch_ms"};

class Parser {
 public:
  explicit Parser(SourceDefinition& source) : source_(source) {}

  void Parse(const YAML::Node& root) {
    ExpectKeys(root, {"name", "description", "format", "fields", "columns", "quarantine"});
    source_.name = Text(Required(root, "name"));
    source_.description = OptionalText(root, "description").value_or("");
    ParseFormat(Required(root, "format"), source_.format);
    if (root["fields"]) source_.fields = NamedValues(root["fields"]);
    source_.columns = NamedValues(Required(root, "columns"));
    for (const auto& rule : root["quarantine"]) {
      ExpectKeys(rule, {"when", "reason"});
      source_.quarantine.push_back(
          {rule.Mark().line + 1, Tests(Required(rule, "when")), Text(Required(rule, "reason"))});
    }
  }

 private:
  [[noreturn]] void Refuse(const YAML::Node& at, const std::string& cause,
                           const std::string& hint = "") const {
    source_.Refuse(at.Mark().line + 1, cause, hint);
  }

  /// The entries of a map, which yaml-cpp would let repeat a key.
  std::vector<std::pair<std::string, YAML::Node>> Entries(const YAML::Node& map) const {
    if (!map.IsMap()) Refuse(map, "expected keys and values");
    std::vector<std::pair<std::string, YAML::Node>> entries;
    std::set<std::string> seen;
    for (const auto& entry : map) {
      entries.emplace_back(Text(entry.first), entry.second);
      if (!seen.insert(entries.back().first).second)
        Refuse(entry.first, "'" + entries.back().first + "' stands twice");
    }
    return entries;
  }

  void ExpectKeys(const YAML::Node& map, std::initializer_list<std::string_view> known) const {
    for (const auto& [key, value] : Entries(map)) {
      if (std::ranges::find(known, key) == known.end()) {
        Refuse(value, "unknown key '" + key + "'",
               fmt::format("the keys here are {}", fmt::join(known, ", ")));
      }
    }
  }

  YAML::Node Required(const YAML::Node& map, const std::string& key) const {
    if (!map[key]) Refuse(map, "'" + key + "' is missing");
    return map[key];
  }

  std::string Text(const YAML::Node& node) const {
    if (!node.IsScalar()) Refuse(node, "expected a text", "put it in quotes");
    return node.Scalar();
  }

  std::optional<std::string> OptionalText(const YAML::Node& map, const char* key) const {
    return map[key] ? std::optional(Text(map[key])) : std::nullopt;
  }

  std::vector<std::string> Texts(const YAML::Node& node) const {
    if (!node) return {};
    if (!node.IsSequence()) return {Text(node)};
    std::vector<std::string> texts;
    for (const auto& item : node) texts.push_back(Text(item));
    return texts;
  }

  void ParseFormat(const YAML::Node& node, FormatSpec& format) const {
    ExpectKeys(node, {"type", "records", "not_events", "separator", "quoted", "absent", "comment", "header",
                      "layouts"});
    const std::string type = Text(Required(node, "type"));
    if (type != "json" && type != "delimited")
      Refuse(node["type"], "unknown format", "use json or delimited");
    format.delimited = type == "delimited";
    format.records_key = OptionalText(node, "records").value_or("");
    if (const YAML::Node not_events = node["not_events"]) {
      ExpectKeys(not_events, {"has_field", "starts_with"});
      format.not_event_field = OptionalText(not_events, "has_field").value_or("");
      format.not_event_start = OptionalText(not_events, "starts_with").value_or("");
    }
    const std::string separator = OptionalText(node, "separator").value_or(" ");
    if (separator.size() != 1) Refuse(node["separator"], "the separator must be one character");
    format.separator = separator[0];
    format.quoted = node["quoted"] && node["quoted"].as<bool>();
    format.absent = OptionalText(node, "absent");
    format.comment = OptionalText(node, "comment").value_or("");
    const std::string header = OptionalText(node, "header").value_or("false");
    format.header = header != "false";
    if (format.header && header != "true") format.header_start = header;
    for (const auto& layout : node["layouts"]) format.layouts.push_back(ParseLayout(layout));
  }

  LayoutSpec ParseLayout(const YAML::Node& node) const {
    ExpectKeys(node, {"name", "fields", "first_field", "required", "extra"});
    LayoutSpec layout{Text(Required(node, "name")), Texts(Required(node, "fields")),
                      Texts(node["first_field"])};
    layout.required = node["required"] ? node["required"].as<std::size_t>() : layout.fields.size();
    layout.extra = node["extra"] && node["extra"].as<bool>();
    return layout;
  }

  std::vector<NamedValue> NamedValues(const YAML::Node& map) const {
    std::vector<NamedValue> values;
    for (const auto& [name, value] : Entries(map)) values.push_back({name, ParseValue(value)});
    return values;
  }

  std::vector<ValueSpec> Choices(const YAML::Node& list) const {
    if (!list.IsSequence() || list.size() == 0) Refuse(list, "expected a list of values");
    std::vector<ValueSpec> choices;
    for (const auto& item : list) choices.push_back(ParseValue(item));
    return choices;
  }

  std::vector<FieldTest> Tests(const YAML::Node& map) const {
    std::vector<FieldTest> tests;
    if (!map) return tests;
    for (const auto& [name, patterns] : Entries(map)) tests.push_back({name, Texts(patterns)});
    if (tests.empty()) Refuse(map, "a condition needs a name and a pattern");
    return tests;
  }

  ValueSpec ParseValue(const YAML::Node& node) const {
    ValueSpec value{.line = node.Mark().line + 1};
    if (node.IsSequence()) {
      value.origin = Origin::kFirst;
      value.first = Choices(node);
    } else if (node.IsMap()) {
      ExpectKeys(node,
                 {"from",    "value", "first", "join",       "with",   "sum",    "each", "columns", "pair",
                  "absent",  "part",  "after", "after_last", "before", "decode", "case", "scale",   "lookup",
                  "default", "type",  "when",  "unless",     "split",  "item",   "items"});
      ParseOrigin(node, value);
      ParseSteps(node, value);
    } else {
      value.text = Text(node);
    }
    return value;
  }

  void ParseOrigin(const YAML::Node& node, ValueSpec& value) const {
    constexpr std::array kOrigins = {"from", "value", "first", "join", "sum", "each", "items"};
    if (std::ranges::count_if(kOrigins, [&](const char* key) { return node[key].IsDefined(); }) != 1) {
      Refuse(node, "a value needs exactly one of from, value, first, join, sum, each and items");
    }
    if (node["from"]) {
      value.text = Text(node["from"]);
    } else if (node["value"] && node["value"].IsSequence()) {
      value.origin = Origin::kList;
      value.items = Texts(node["value"]);
    } else if (node["value"]) {
      value.origin = Origin::kValue;
      value.text = Text(node["value"]);
    } else if (node["first"]) {
      value.origin = Origin::kFirst;
      value.first = Choices(node["first"]);
    } else if (node["join"]) {
      value.origin = Origin::kJoin;
      value.items = Texts(node["join"]);
      value.text = OptionalText(node, "with").value_or("");
    } else if (node["sum"]) {
      value.origin = Origin::kSum;
      for (const auto& [name, factor] : Entries(node["sum"])) {
        value.items.push_back(name);
        value.factors.push_back(factor.as<std::int64_t>());
      }
    } else if (node["items"]) {
      value.origin = Origin::kItems;
      for (const auto& item : node["items"]) value.structs.push_back(NamedValues(item));
      if (value.structs.empty()) Refuse(node["items"], "expected a list of structs");
    } else {
      value.origin = Origin::kEach;
      value.text = Text(node["each"]);
      value.columns = node["item"] ? std::vector<NamedValue>{{"", ParseValue(node["item"])}}
                                   : NamedValues(Required(node, "columns"));
    }
  }

  void ParseSteps(const YAML::Node& node, ValueSpec& value) const {
    value.pair = OptionalText(node, "pair");
    value.absent = Texts(node["absent"]);
    value.part = OptionalText(node, "part");
    value.after = OptionalText(node, "after");
    value.after_last = OptionalText(node, "after_last");
    value.before = OptionalText(node, "before");
    value.decode = OptionalText(node, "decode");
    value.letter_case = OptionalText(node, "case");
    if (node["scale"]) value.scale = node["scale"].as<std::int64_t>();
    if (node["lookup"]) {
      for (const auto& [pattern, text] : Entries(node["lookup"]))
        value.lookup.emplace_back(pattern, Text(text));
    }
    value.fallback = OptionalText(node, "default");
    if (const auto name = OptionalText(node, "type")) {
      const auto* found = std::ranges::find(kTypeNames, *name);
      if (found == kTypeNames.end()) {
        Refuse(node["type"], "unknown type '" + *name + "'",
               fmt::format("the types are {}", fmt::join(kTypeNames, ", ")));
      }
      value.type = static_cast<ValueType>(found - kTypeNames.begin());
    }
    value.when = Tests(node["when"]);
    value.unless = Tests(node["unless"]);
    value.split = OptionalText(node, "split");
    if (value.split && value.split->empty()) Refuse(node["split"], "split needs a separator");
  }

  SourceDefinition& source_;
};

}  // namespace

void SourceDefinition::Refuse(int line, const std::string& cause, const std::string& hint) const {
  throw Error(ErrorCode::kInvalidConfig, fmt::format("{}:{}: {}", file, line, cause), Hint{hint});
}

SourceDefinition ParseSourceDefinition(const std::string& file, const std::string& yaml) {
  SourceDefinition source{.file = file};
  try {
    Parser(source).Parse(YAML::Load(yaml));
  } catch (const YAML::Exception& error) {
    source.Refuse(error.mark.line + 1, error.msg);
  }
  return source;
}

}  // namespace tarn::ingest
