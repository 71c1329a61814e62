#pragma once

#include <string>
#include <vector>

#include "detect/backtest.h"
#include "lake/lake.h"

// Detection rules, apart from their running live. See also Lake::Backtest().
namespace tarn::lake {

/// Which rules can run on the tables that the principal may read, and why the others cannot. The lake need
/// not exist.
std::vector<detect::RuleStanding> CheckRules(const Lake& lake, const detect::RuleChoice& choice,
                                             const CancelToken* cancel = nullptr);

struct SampleOutcome {
  std::string file;
  std::string name;
  /// Empty if it passed.
  std::string problem;
};

/// Runs the sample events that lie beside rules, each case in a temporary lake with this one's sources.
/// An invalid rule fails too, with or without samples. Without `files` it takes the lake's own. For the
/// owner.
std::vector<SampleOutcome> TestRules(const Lake& lake,
                                     const std::optional<std::vector<detect::RuleFile>>& files,
                                     const CancelToken* cancel = nullptr);

struct WrittenRules {
  std::string folder;
  std::int64_t written = 0;
  std::int64_t kept = 0;
};

/// Copies the starter rules into the lake's folder of rules, where no file has their name. For the owner.
WrittenRules WriteStarterRules(const Lake& lake);

/// Those of `detect.rules` in tarn.yml.
std::vector<detect::RuleFile> FindOwnRules(const Lake& lake);
/// The same, but throws kNotFound if there are none.
std::vector<detect::RuleFile> OwnRules(const Lake& lake);

}  // namespace tarn::lake
