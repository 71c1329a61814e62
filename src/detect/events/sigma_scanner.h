#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "detect/events/log_source.h"
#include "detect/events/rows.h"
#include "detect/match.h"
#include "detect/sigma/condition.h"

namespace tarn::detect {

struct SigmaRule {
  RulePtr rule;
  LogSource logsource;
  /// With its filters.
  sigma::Condition condition;
};

/// Runs Sigma rules on the tables that serve their log sources. It keeps what it compiles for each table
/// until that table's schema or source changes. For one thread and one principal.
class SigmaScanner {
 public:
  explicit SigmaScanner(std::vector<SigmaRule> rules);
  ~SigmaScanner();
  SigmaScanner(const SigmaScanner&) = delete;
  SigmaScanner& operator=(const SigmaScanner&) = delete;

  /// In the order of the rules.
  std::vector<RuleStanding> Check(query::StatementContext& context);
  /// Those that the caller may read, and on which some rule runs.
  std::vector<catalog::TableName> Tables(query::StatementContext& context);
  /// What a rule reads of each table that it runs on.
  std::vector<TableUsePtr> UsesOf(query::StatementContext& context, std::size_t rule);
  /// Visits each pair of a rule, by its place, and an event that meets it, in any order.
  void Scan(query::StatementContext& context, const Rows& rows,
            const std::function<void(std::size_t rule, Event event)>& visit);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarn::detect
