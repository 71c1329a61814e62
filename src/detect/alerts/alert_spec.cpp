#include "detect/alerts/alert_spec.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "base/duration.h"
#include "base/error.h"
#include "base/text.h"

namespace tarn::detect {
namespace {

/// So many matches wait in memory for a threshold.
constexpr std::int64_t kHighestThreshold = 100'000;

Error Invalid(const std::string& key, const std::string& cause, const char* hint = "") {
  return {ErrorCode::kInvalidConfig, fmt::format("`alert.{}` {}", key, cause), Hint{hint}};
}

std::string TextOf(const std::string& key, const YAML::Node& node) {
  if (node.IsScalar() && !node.Scalar().empty()) return node.Scalar();
  throw Invalid(key, "needs a single value", node.IsMap() ? "put text that starts with { in quotes" : "");
}

std::vector<std::string> NamesOf(const std::string& key, const YAML::Node& node) {
  if (!node.IsSequence() && !node.IsScalar()) throw Invalid(key, "needs a name, or a list of names");
  std::vector<std::string> names;
  if (node.IsScalar()) names.push_back(TextOf(key, node));
  for (const auto& item : node) names.push_back(TextOf(key, item));
  if (std::ranges::any_of(names, [](const std::string& name) { return name.find(',') != std::string::npos; }))
    throw Invalid(key, "has a comma in a name", "write a list in brackets, as [a, b]");
  return names;
}

void ReadKey(const std::string& key, const YAML::Node& node, AlertSpec& spec) {
  if (key == "dedup") {
    spec.dedup = NamesOf(key, node);
    spec.keyless = spec.dedup.empty();
  } else if (key == "window") {
    const auto window = ParseDuration(TextOf(key, node));
    if (!window) throw Invalid(key, "needs a time such as 10m, 1h or 7d, of at most 3 years");
    spec.window = window->count() * kMicrosPerMilli;
  } else if (key == "threshold") {
    spec.threshold = node.as<std::int64_t>(0);
    if (spec.threshold < 1 || spec.threshold > kHighestThreshold)
      throw Invalid(key, "needs a whole number from 1 to " + FormatCount(kHighestThreshold));
  } else if (key == "severity") {
    spec.severity = FindLevel(TextOf(key, node));
    if (!spec.severity) throw Invalid(key, "needs informational, low, medium, high or critical");
  } else if (key == "title") {
    spec.title = TextOf(key, node);
  } else if (key == "notify") {
    if (!node.as<bool>(true)) {
      spec.notify.emplace();
    } else if (!node.as<bool>(false)) {
      spec.notify = NamesOf(key, node);
    }
  } else {
    throw Invalid(key, "is not known", "its keys are dedup, window, threshold, severity, title and notify");
  }
}

}  // namespace

std::vector<std::string> AlertSpec::Fields() const {
  std::vector<std::string> fields = dedup;
  FillTitle([&](const std::string& field) {
    if (std::ranges::count(fields, field) == 0) fields.push_back(field);
    return "";
  });
  return fields;
}

std::string AlertSpec::FillTitle(const std::function<std::string(const std::string&)>& value_of) const {
  std::string filled;
  std::size_t at = 0;
  for (std::size_t open = 0; (open = title.find('{', at)) != std::string::npos;) {
    // Other tools spell it {{ field }}.
    const std::string_view closing = title.compare(open, 2, "{{") == 0 ? "}}" : "}";
    const std::size_t start = title.find_first_not_of(' ', open + closing.size());
    const std::size_t close = title.find(closing, open);
    if (close == std::string::npos || start >= close)
      throw Invalid("title", "has a { that does not enclose a field's name", "write it as {user.name}");
    filled += title.substr(at, open - at);
    filled += value_of(title.substr(start, title.find_last_not_of(' ', close - 1) + 1 - start));
    at = close + closing.size();
  }
  return filled + title.substr(at);
}

AlertSpec ParseAlertSpec(const YAML::Node& section) {
  AlertSpec spec;
  if (!section || section.IsNull()) return spec;
  if (!section.IsMap())
    throw Error(ErrorCode::kInvalidConfig, "`alert` needs keys, such as dedup, window and threshold");
  std::set<std::string> seen;
  for (const auto& entry : section) {
    const std::string key = ToLower(entry.first.Scalar());
    if (!seen.insert(key).second) throw Invalid(key, "is given twice");
    ReadKey(key, entry.second, spec);
  }
  spec.Fields();  // Refuses a broken title.
  return spec;
}

const AlertSpec& AlertSpecOf(const Rule& rule) {
  static const AlertSpec defaults;
  return rule.alert ? *rule.alert : defaults;
}

void SetDefaultKey(Rule& rule, const std::vector<std::string>& fields) {
  AlertSpec spec = AlertSpecOf(rule);
  if (!spec.dedup.empty() || spec.keyless) return;
  spec.dedup = fields;
  spec.keyless = fields.empty();
  rule.alert = std::make_shared<AlertSpec>(std::move(spec));
  rule.carried_fields.insert(rule.carried_fields.end(), fields.begin(), fields.end());
}

Level AlertLevelOf(const Rule& rule) { return AlertSpecOf(rule).severity.value_or(rule.level); }

std::optional<Level> FindLevel(std::string_view name) {
  using enum Level;
  for (const Level level : {kInformational, kLow, kMedium, kHigh, kCritical}) {
    if (EqualsIgnoreCase(name, NameOf(level))) return level;
  }
  return std::nullopt;
}

}  // namespace tarn::detect
