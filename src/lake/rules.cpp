#include "lake/rules.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "detect/delivery/outbox.h"
#include "detect/options.h"
#include "ingest/definition/yaml_file.h"
#include "lake/scratch_lake.h"
#include "lake/state.h"
#include "query/errand.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

/// For the audit log.
std::string Describe(const detect::RuleChoice& choice) {
  constexpr std::size_t kMostNamed = 10;
  if (!choice.files) return "the lake's rules";
  if (choice.files->size() > kMostNamed) return Counted(std::ssize(*choice.files), "rule file");
  std::vector<std::string> names;
  std::ranges::transform(*choice.files, std::back_inserter(names),
                         [](const detect::RuleFile& file) { return file.name.substr(0, 200); });
  return fmt::format("{}", fmt::join(names, " "));
}

detect::RuleSet Compile(const Lake& lake, query::StatementRun& run, const detect::RuleChoice& choice) {
  return detect::CompileChosen(run, choice, *lake.state().config.detect,
                               [&] { return lake::OwnRules(lake); });
}

}  // namespace

query::Stats Lake::Backtest(const detect::BacktestRequest& request, query::ResultSink& sink) {
  state_->Require();
  return query::RunErrand(
      state_->Queries(),
      {{principal_, request.workgroup}, "backtest", Describe(request.rules), &sink, request.cancel},
      [&](query::StatementRun& run) {
        detect::Backtest(run, Compile(*this, run, request.rules), request, sink);
      });
}

namespace lake {

std::vector<detect::RuleStanding> CheckRules(const Lake& lake, const detect::RuleChoice& choice,
                                             const CancelToken* cancel) {
  std::optional<ScratchLake> empty;
  if (lake.principal().empty() && lake.state().Find() == nullptr) empty.emplace(lake);
  std::vector<detect::RuleStanding> standings;
  const query::Errand errand{.session = {lake.principal()},
                             .action = "check rules",
                             .text = Describe(choice),
                             .cancel = cancel,
                             .routine = lake.principal().empty()};
  query::RunErrand((empty ? empty->lake() : lake).state().Queries(), errand, [&](query::StatementRun& run) {
    detect::RuleSet rules = Compile(lake, run, choice);
    standings = detect::SiftRules(run, rules);
  });
  // Destinations are the lake's own affair.
  if (choice.files && !lake.principal().empty()) return standings;
  for (detect::RuleStanding& standing : standings) {
    const std::string problem = detect::NotifyProblem(lake.state().config.alerts.get(), *standing.rule);
    if (!problem.empty()) standing.reason += (standing.reason.empty() ? "" : "; ") + problem;
  }
  return standings;
}

WrittenRules WriteStarterRules(const Lake& lake) {
  if (!lake.principal().empty())
    throw Error(ErrorCode::kPermissionDenied, "only the lake's owner may write its rules");
  const std::vector<fs::path>& paths = lake.state().config.detect->rules;
  if (paths.empty() || fs::is_regular_file(paths[0]))
    throw Error(ErrorCode::kInvalidConfig, "detect.rules in tarn.yml must start with a folder");
  const fs::path folder = paths[0] / "starter";
  WrittenRules rules{folder};
  for (const detect::RuleFile& file : detect::StarterRules()) {
    const bool there = fs::exists(folder / file.name);
    if (!there) ingest::WriteYamlFile(folder / file.name, file.text);
    if (!detect::HoldsSamples(file.name)) ++(there ? rules.kept : rules.written);
  }
  return rules;
}

std::vector<detect::RuleFile> FindOwnRules(const Lake& lake) {
  std::vector<fs::path> paths = lake.state().config.detect->rules;
  std::erase_if(paths, [&](const fs::path& path) {
    return path == lake.state().folder / "rules" && !fs::exists(path);
  });
  return detect::ReadRuleFiles(paths);
}

std::vector<detect::RuleFile> OwnRules(const Lake& lake) {
  std::vector<detect::RuleFile> files = FindOwnRules(lake);
  if (files.empty()) {
    throw Error(ErrorCode::kNotFound, "the lake has no rules",
                Hint{"name some with --rules, or get the starter rules with `tarn detect init`"});
  }
  return files;
}

}  // namespace lake
}  // namespace tarn
