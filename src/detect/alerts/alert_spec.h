#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "detect/rule.h"

namespace YAML {  // NOLINT(readability-identifier-naming): the library's own name
class Node;
}

namespace tarn::detect {

/// A rule's `alert` section: how its matches become alerts.
struct AlertSpec {
  /// Matches that agree in these fields share an alert. Without any, all of a Sigma rule's do, and those of
  /// another kind that agree in every field.
  std::vector<std::string> dedup;
  Micros window = kMicrosPerHour;
  std::int64_t threshold = 1;
  /// Destinations, in place of those that take its level.
  std::optional<std::vector<std::string>> notify;
  /// In place of the rule's level.
  std::optional<Level> severity;
  /// In place of the rule's, with `{field}` for a field's value.
  std::string title;
  /// It says `dedup: []`, so all matches share an alert whatever the rule's kind.
  bool keyless = false;

  /// Those that it needs of each match.
  std::vector<std::string> Fields() const;
  std::string FillTitle(const std::function<std::string(const std::string& field)>& value_of) const;
};

/// Throws kInvalidConfig.
AlertSpec ParseAlertSpec(const YAML::Node& section);

/// Its own, or the defaults.
const AlertSpec& AlertSpecOf(const Rule& rule);
/// Makes these fields its dedup key, unless it names one itself.
void SetDefaultKey(Rule& rule, const std::vector<std::string>& fields);
Level AlertLevelOf(const Rule& rule);
/// In any letter case.
std::optional<Level> FindLevel(std::string_view name);

}  // namespace tarn::detect
