#pragma once

#include <functional>
#include <vector>

#include "detect/correlation/correlation.h"
#include "detect/rules/documents.h"

namespace tarn::detect {

/// A set of rule files, parsed, with filters applied and references followed.
struct RuleBook {
  /// Those that match by themselves.
  std::vector<SigmaRule> sigma;
  std::vector<Correlation> correlations;
  std::vector<Document> sql;
  std::vector<RuleStanding> refused;
  std::size_t correlation_memory = 0;

  /// Of the rules that `wanted` takes.
  RuleSet Compile(const std::function<bool(const Rule&)>& wanted) const;
};

RuleBook ReadRuleBook(const std::vector<RuleFile>& files, const Options& options, Allowance allowance = {});

}  // namespace tarn::detect
