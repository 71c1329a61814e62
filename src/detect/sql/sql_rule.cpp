#include "detect/sql/sql_rule.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "base/duration.h"
#include "base/error.h"
#include "base/text.h"

namespace tarn::detect {
namespace {

using Names = std::vector<std::string>;

Error Expected(const std::string& key, const std::string& what) {
  return {ErrorCode::kInvalidConfig, fmt::format("`{}` must be {}", key, what)};
}

void CheckKeys(const YAML::Node& section, const std::string& name, const Names& own,
               const Names& others = {}) {
  const std::string keys = fmt::format("{}", fmt::join(own, ", "));
  if (!section.IsMap()) throw Expected(name, "a section with the keys " + keys);
  std::set<std::string> seen;
  for (const auto& entry : section) {
    const std::string key = entry.first.Scalar();
    if (std::ranges::count(own, key) + std::ranges::count(others, key) == 0) {
      throw Error(ErrorCode::kInvalidConfig,
                  fmt::format("{} has no key {:?}; its own are {}", name, key, keys));
    }
    if (!seen.insert(key).second) throw Expected(key, "given only once");
  }
}

std::string ReadText(const YAML::Node& value, const std::string& key, const std::string& what) {
  if (!value || !value.IsScalar() || value.Scalar().empty()) throw Expected(key, what);
  return value.Scalar();
}

/// One item alone may stand for a list.
Names ReadList(const YAML::Node& value, const std::string& key, const std::string& what) {
  if (!value || !value.IsSequence() || value.size() == 0) return {ReadText(value, key, what)};
  Names items;
  for (const YAML::Node& item : value) items.push_back(ReadText(item, key, what));
  return items;
}

Micros ReadDuration(const YAML::Node& value, const std::string& key) {
  constexpr const char* kWhat = "a time such as 30s, 10m, 1h or 7d";
  const auto duration = ParseDuration(ReadText(value, key, kWhat));
  if (!duration) throw Expected(key, kWhat);
  return duration->count() * kMicrosPerMilli;
}

Names ReadKey(const YAML::Node& value, const std::string& key) {
  return ReadList(value, key, "a column of the query, or a list of them");
}

void ReadThreshold(const YAML::Node& section, SqlRule& rule) {
  CheckKeys(section, "threshold", {"by", "within", "at_least", "distinct", "sum"});
  rule.form = SqlRule::Form::kThreshold;
  if (section["by"]) rule.by = ReadKey(section["by"], "threshold.by");
  rule.within = ReadDuration(section["within"], "threshold.within");
  if (section["distinct"] && section["sum"])
    throw Expected("threshold", "of `distinct` or of `sum`, not both");
  for (const auto& [key, measure] :
       {std::pair("distinct", SqlRule::Measure::kDistinct), std::pair("sum", SqlRule::Measure::kSum)}) {
    if (!section[key]) continue;
    rule.measure = measure;
    rule.measured = ReadText(section[key], std::string("threshold.") + key, "a column of the query");
  }
  constexpr const char* kWhat = "a whole number from 1, or for a sum a size such as 500MB";
  const std::string text = ReadText(section["at_least"], "threshold.at_least", kWhat);
  const bool whole = text.find_first_not_of("0123456789") == std::string::npos;
  const bool size = rule.measure == SqlRule::Measure::kSum && ToLower(text.back()) == 'b';
  rule.at_least = whole || size ? static_cast<std::int64_t>(ParseSize(text).value_or(0)) : 0;
  if (rule.at_least < 1) throw Expected("threshold.at_least", kWhat);
}

void ReadFirstSeen(const YAML::Node& section, SqlRule& rule) {
  CheckKeys(section, "first_seen", {"by", "within", "learn"});
  rule.form = SqlRule::Form::kFirstSeen;
  rule.by = ReadKey(section["by"], "first_seen.by");
  if (section["within"]) rule.within = ReadDuration(section["within"], "first_seen.within");
  if (section["learn"]) rule.learn = ReadDuration(section["learn"], "first_seen.learn");
}

}  // namespace

SqlRule ParseSqlRule(const YAML::Node& document) {
  CheckKeys(document, "a SQL rule", {"table", "sql", "every", "threshold", "first_seen"},
            {"title", "id", "name", "level", "description", "author", "status", "tags", "references",
             "falsepositives", "fields", "date", "modified", "license", "related", "alert"});
  SqlRule rule;
  constexpr const char* kTables =
      "the TABLE or DATABASE.TABLE whose rows are `new_events`, or a list of them";
  for (const std::string& table : ReadList(document["table"], "table", kTables)) {
    const std::size_t dot = table.find('.');
    if (dot != table.rfind('.')) throw Expected("table", kTables);
    rule.tables.push_back(dot == std::string::npos ? Names{table}
                                                   : Names{table.substr(0, dot), table.substr(dot + 1)});
  }
  rule.sql = ReadText(document["sql"], "sql", "a SELECT from `new_events`");
  if (const YAML::Node every = document["every"])
    rule.every = every.Scalar() == "0" || every.Scalar() == "0s" ? 0 : ReadDuration(every, "every");
  if (document["threshold"] && document["first_seen"])
    throw Error(ErrorCode::kInvalidConfig, "a rule has `threshold` or `first_seen`, not both");
  if (document["threshold"]) ReadThreshold(document["threshold"], rule);
  if (document["first_seen"]) ReadFirstSeen(document["first_seen"], rule);
  return rule;
}

}  // namespace tarn::detect
