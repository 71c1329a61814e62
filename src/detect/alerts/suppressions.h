#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "detect/alerts/requests.h"
#include "detect/match.h"
#include "query/commands/context.h"

namespace tarn::detect {

/// Those that are now in force.
class Suppressions {
 public:
  explicit Suppressions(query::StatementContext& context);

  /// The id of the oldest that covers the match. Empty if none does.
  std::string Covering(const Match& match) const;

 private:
  struct Entry {
    Micros made = 0;
    std::string id;
    std::string rule;
    std::map<std::string, std::string> fields;
  };

  std::vector<Entry> entries_;
};

// These act as the context's principal. They give rows of system.alert_suppressions, or the removed one's id.

nlohmann::json AddSuppression(query::StatementContext& context, const SuppressionRequest& request);
nlohmann::json ListSuppressions(query::StatementContext& context, bool ended_too);
nlohmann::json RemoveSuppression(query::StatementContext& context, const std::string& id);

}  // namespace tarn::detect
