#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "detect/sigma/condition.h"
#include "detect/sigma/expression.h"
#include "detect/sigma/modifiers.h"
#include "detect/sigma/node.h"

namespace tarn::detect::sigma {
namespace {

/// Also what ends an alias that stands inside its own anchor.
constexpr int kDeepest = 8;

using Entries = std::vector<std::pair<std::string, YAML::Node>>;

[[noreturn]] void Refuse(const std::string& message, const std::string& hint = "") {
  throw Error(ErrorCode::kInvalidConfig, message, Hint{hint});
}

/// Puts the place before the message of whatever `parse` refuses.
template <typename Parse>
Condition At(std::string_view place, std::string_view name, const Parse& parse) {
  try {
    return parse();
  } catch (const Error& error) {
    const std::string named = name.empty() ? "" : " '" + std::string(name.substr(0, 120)) + "'";
    throw Error(error.code(), std::string(place) + named + ": " + error.what(), Hint{error.hint()});
  }
}

class Reader {
 public:
  explicit Reader(const std::map<std::string, std::vector<std::string>>& placeholders)
      : placeholders_(placeholders) {}

  Condition Detection(const YAML::Node& detection, bool is_filter) {
    if (!detection.IsDefined() || !detection.IsMap()) {
      Refuse("the detection must be a map of searches and a condition");
    }
    Searches searches;
    std::vector<Value> expressions;
    bool has_timeframe = false;
    for (const auto& [name, node] : EntriesOf(detection, 0)) {
      if (name == "condition") {
        expressions = ValuesOf(node);
      } else if (name == "timeframe" && node.IsScalar()) {
        has_timeframe = true;
      } else if (name != "rules" || !is_filter) {
        searches[name] = At("search", name, [&] { return Search(node, 0); });
      }
    }
    if (expressions.empty())
      Refuse("the detection has no condition", "add one, such as `condition: selection`");
    std::vector<Condition> choices;
    choices.reserve(expressions.size());
    for (const Value& expression : expressions) {
      choices.push_back(
          At("condition", "", [&] { return ParseExpression(expression.text, searches, budget_); }));
    }
    if (has_timeframe) {
      Refuse("'timeframe' is obsolete and no longer part of Sigma",
             "write a correlation rule with a timespan");
    }
    return AnyOf(std::move(choices));
  }

  Condition Search(const YAML::Node& search, int depth) {
    if (!search.IsDefined() || search.IsNull() || (!search.IsScalar() && search.size() == 0)) {
      Refuse("it is empty", "give it fields or keywords, indented below its name");
    }
    Descend(depth);
    if (search.IsScalar()) return Item("", search);
    std::vector<Condition> parts;
    if (search.IsMap()) {
      for (const auto& [key, values] : EntriesOf(search, depth)) parts.push_back(Item(key, values));
      if (parts.empty()) Refuse("it is empty");
      return Conjunction(std::move(parts));
    }
    const auto is_value = [](const YAML::Node& node) { return node.IsScalar() || node.IsNull(); };
    if (std::all_of(search.begin(), search.end(), is_value)) return Item("", search);
    for (const YAML::Node& choice : search) parts.push_back(Search(choice, depth + 1));
    return AnyOf(std::move(parts));
  }

 private:
  void Descend(int depth) {
    budget_.Spend(0);
    if (depth > kDeepest) Refuse("its lists or maps are nested more than 8 deep");
  }

  Condition Item(const std::string& key, const YAML::Node& values) {
    return At(key.empty() ? "keywords" : "field", key, [&] {
      const std::vector<Value> read = ValuesOf(values);
      // Each value may become a test that has its own copy of the field's name.
      budget_.Spend(key.size() * read.size());
      return ParseItem(key, read, placeholders_, budget_);
    });
  }

  /// With those of the maps that `<<` merges into it.
  Entries EntriesOf(const YAML::Node& map, int depth) {
    Descend(depth);
    Entries entries;
    std::set<std::string> keys;
    std::vector<YAML::Node> merged;
    for (const auto& entry : map) {
      if (!entry.first.IsScalar()) Refuse("a key is not a text", "put quotes around it");
      const std::string& key = entry.first.Scalar();
      budget_.Spend(key.size());
      if (!keys.insert(key).second) {
        Refuse("'" + key.substr(0, 120) + "' stands twice",
               "put the values in one list, with the modifier 'all' if each must match");
      }
      if (key != "<<") {
        entries.emplace_back(key, entry.second);
      } else if (entry.second.IsSequence()) {
        for (const YAML::Node& one : entry.second) merged.push_back(one);
      } else {
        merged.push_back(entry.second);
      }
    }
    for (const YAML::Node& other : merged) {
      if (!other.IsMap()) Refuse("'<<' can merge only maps");
      for (const auto& entry : EntriesOf(other, depth + 1)) {
        if (keys.insert(entry.first).second) entries.push_back(entry);
      }
    }
    return entries;
  }

  std::vector<Value> ValuesOf(const YAML::Node& node) {
    if (!node.IsSequence()) return {ValueOf(node)};
    std::vector<Value> values;
    for (const YAML::Node& element : node) values.push_back(ValueOf(element));
    return values;
  }

  Value ValueOf(const YAML::Node& node) {
    if (!node.IsScalar() && !node.IsNull()) {
      Refuse("a value is a map or a list",
             "put quotes around a text that has ': ' or starts with { or [, and name a nested field as a.b");
    }
    const std::string& tag = node.Tag();
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      Refuse("YAML reads a value that starts with ! as a tag", "put quotes around it");
    }
    budget_.Spend(node.Scalar().size());
    if (node.IsNull()) return {};
    const bool quoted = tag == "!" || tag.ends_with(":str");
    return {quoted ? Value::Style::kQuoted : Value::Style::kUnquoted, node.Scalar()};
  }

  const std::map<std::string, std::vector<std::string>>& placeholders_;
  Budget budget_;
};

}  // namespace

Condition ParseDetection(const YAML::Node& detection,
                         const std::map<std::string, std::vector<std::string>>& placeholders) {
  return Reader(placeholders).Detection(detection, false);
}

Condition ParseFilter(const YAML::Node& filter,
                      const std::map<std::string, std::vector<std::string>>& placeholders) {
  return Reader(placeholders).Detection(filter, true);
}

Condition ParseSearch(const YAML::Node& search) { return Reader({}).Search(search, 0); }

}  // namespace tarn::detect::sigma
