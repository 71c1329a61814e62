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

  /// Of the rules that `wanted` takes.
  RuleSet Compile(const std::function<bool(const Rule&)>& wanted) const;
};

RuleBook ReadRuleBook(const std::vector<RuleFile>& files, const Placeholders& placeholders);

}  // namespace tarn::detect
