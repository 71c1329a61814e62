#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/time.h"
#include "detect/rule.h"

namespace tarn::query {
class StatementContext;
}

namespace tarn::detect {

/// An alert as it now stands. Its title and fields hold text from logs.
struct StoredAlert {
  std::string id;
  /// The Detection Finding, as one line of JSON.
  std::string ocsf;
  std::string title;
  Level level = Level::kMedium;
  std::string rule_id;
  std::string rule_title;
  std::string rule_author;
  std::string description;
  /// Usually empty. It tells of a limit that the rule has reached, so a message must show it.
  std::string notice;
  std::vector<std::string> tables;
  std::int64_t count = 0;
  Micros first_seen = 0;
  Micros last_seen = 0;
  /// Of its first match.
  std::vector<std::pair<std::string, std::string>> fields;
};

/// Those of `ids` that the context's principal sees, in any order: not the erased or hidden ones. Throws
/// kPermissionDenied or kNotFound if the principal may not read system.alerts at all.
std::vector<StoredAlert> ReadAlerts(query::StatementContext& context, const std::vector<std::string>& ids);

}  // namespace tarn::detect
