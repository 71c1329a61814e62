#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "detect/rule_set.h"
#include "query/result.h"

namespace tarn::query {
class StatementRun;
}

namespace tarn::detect {

/// As in "no_table".
std::string_view NameOf(RuleStanding::State state);

struct RuleChoice {
  /// By default the lake's own.
  std::optional<std::vector<RuleFile>> files;
  /// Ids or names. By default all.
  std::vector<std::string> only;
};

struct BacktestRequest {
  enum class Report : std::uint8_t { kMatches, kAlerts, kRules };

  RuleChoice rules;
  TimeRange range;
  /// What each row of the result is.
  Report report = Report::kMatches;
  std::string workgroup;
  /// Called for each rule, before the first row, and again as invalid for one that then fails.
  std::function<void(const RuleStanding&)> on_standing;
  const CancelToken* cancel = nullptr;
};

/// Throws kNotFound for one of `choice.only` that names no rule, and kLimitExceeded if the files that a
/// principal has sent cost too much. `own` reads the lake's rules.
RuleSet CompileChosen(query::StatementRun& run, const RuleChoice& choice, const Options& options,
                      const std::function<std::vector<RuleFile>()>& own);

/// By file. It takes out the detectors that have no rule that runs.
std::vector<RuleStanding> SiftRules(query::StatementRun& run, RuleSet& rules);

void Backtest(query::StatementRun& run, RuleSet rules, const BacktestRequest& request,
              query::ResultSink& sink);

}  // namespace tarn::detect
