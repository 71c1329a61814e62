#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "detect/match.h"

namespace tarn::detect {

/// A rule's backtest has failed and given no match, which keeps no other rule from running.
struct RuleFailed : Error {
  RuleFailed(RulePtr failed, const Error& cause) : Error(cause), rule(std::move(failed)) {}

  RulePtr rule;
};

/// Tells a rule's readers that it went on past events which it could not judge: a match of `failing:ID`, of
/// which a day's make one alert. `cause` quotes no event, and `uses`, what the rule read, is not empty.
Match FailureOf(const Rule& rule, const std::string& cause, Micros now, std::vector<TableUsePtr> uses);

}  // namespace tarn::detect
