#pragma once

#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "detect/alerts/requests.h"
#include "detect/match.h"
#include "detect/rule_set.h"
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

/// Whether `name` is of no rule in the files that `own` reads, and of no list's that the context's principal
/// sees. False for one who may not know the rules.
bool NamesNoRule(query::StatementContext& context, const std::string& name,
                 const std::function<std::vector<RuleFile>()>& own);

// These act as the context's principal. They give rows of system.alert_suppressions, or the removed one's id.

nlohmann::json AddSuppression(query::StatementContext& context, const SuppressionRequest& request);
nlohmann::json ListSuppressions(query::StatementContext& context, bool ended_too);
nlohmann::json RemoveSuppression(query::StatementContext& context, const std::string& id);

}  // namespace tarn::detect
