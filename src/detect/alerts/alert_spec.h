#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace YAML {  // NOLINT(readability-identifier-naming): the library's own name
class Node;
}

namespace tarn::detect {

/// A rule's `alert` section: how its matches become alerts.
struct AlertSpec {
  /// Matches that agree in these fields share an alert.
  std::vector<std::string> dedup;
  Micros window = kMicrosPerHour;
  std::int64_t threshold = 1;
  /// Destinations, in place of those that take its level.
  std::optional<std::vector<std::string>> notify;

  /// Those that it needs of each match.
  std::vector<std::string> Fields() const;
};

/// Throws kInvalidConfig.
AlertSpec ParseAlertSpec(const YAML::Node& section);

}  // namespace tarn::detect
