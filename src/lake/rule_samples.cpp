#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "base/text.h"
#include "detect/options.h"
#include "detect/rules/rule_book.h"
#include "detect/rules/samples.h"
#include "lake/rules.h"
#include "lake/scratch_lake.h"
#include "lake/state.h"
#include "query/errand.h"
#include "query/row_visitor.h"

namespace tarn::lake {
namespace {

namespace fs = std::filesystem;

using detect::Mistake;
using State = detect::RuleStanding::State;

void Ingest(Lake& scratch, const std::string& source, const std::vector<std::string>& events) {
  const fs::path file = scratch.state().folder / "events";
  std::ofstream(file) << fmt::format("{}\n", fmt::join(events, "\n"));
  const ingest::Summary summary = scratch.Ingest({source, {file}});
  if (!summary.failures.empty()) throw Mistake("the events cannot be read: " + summary.failures[0].text);
  if (summary.quarantined > 0 || summary.stored == 0) {
    throw Mistake(
        fmt::format("{} stored {} of {}", source, summary.stored, Counted(summary.records, "event")),
        "`tarn source test` says why; each event needs its time");
  }
}

class Tester {
 public:
  Tester(const Lake& lake, const std::vector<detect::RuleFile>& files)
      : lake_(lake), files_(files), book_(detect::ReadRuleBook(files, *lake.state().config.detect)) {}

  std::vector<SampleOutcome> Run(const CancelToken* cancel) {
    for (const detect::RuleStanding& standing : book_.Compile([](const auto&) { return true; }).refused) {
      if (standing.state == State::kInvalid)
        outcomes_.push_back({standing.rule->file, "the rule itself", standing.reason});
    }
    for (const detect::RuleFile& file : files_) {
      if (!detect::HoldsSamples(file.name)) continue;
      detect::Samples samples;
      std::string rules;
      const std::string problem = ProblemOf([&] {
        samples = detect::ParseSamples(file.text);
        rules = RulesBeside(file.name);
      });
      if (!problem.empty()) {
        outcomes_.push_back({file.name, "the samples themselves", problem});
        continue;
      }
      for (const detect::SampleCase& sample : samples.cases) {
        if (cancel != nullptr) cancel->ThrowIfCancelled();
        outcomes_.push_back({rules, sample.name, ProblemOf([&] { Try(rules, samples, sample); })});
      }
    }
    return std::move(outcomes_);
  }

 private:
  static std::string ProblemOf(const std::function<void()>& work) {
    try {
      work();
      return "";
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      return detect::ReasonOf(error);
    }
  }

  std::string RulesBeside(const std::string& samples) const {
    const fs::path stem = fs::path(samples).replace_extension().replace_extension();
    const auto file = std::ranges::find(
        files_, stem, [](const detect::RuleFile& each) { return fs::path(each.name).replace_extension(); });
    if (file == files_.end()) throw Mistake("there is no " + stem.string() + ".yml beside it");
    return file->name;
  }

  void Try(const std::string& file, const detect::Samples& samples, const detect::SampleCase& sample) const {
    detect::RuleSet rules = book_.Compile([&](const detect::Rule& rule) { return rule.file == file; });
    if (!rules.refused.empty()) throw Mistake("the rule cannot run: " + rules.refused[0].reason);
    if (rules.detectors.empty()) throw Mistake("the file has no rule that matches by itself");
    const std::int64_t matches = samples.source.empty() ? detect::CountBareMatches(book_, file, sample.events)
                                                        : CountMatches(std::move(rules), samples, sample);
    if (sample.matches ? matches == *sample.matches : matches > 0) return;
    throw Mistake(fmt::format("it matched {}, and should have {}", Counted(matches, "time"),
                              sample.matches ? Counted(*sample.matches, "time") : "at least once"));
  }

  std::int64_t CountMatches(detect::RuleSet rules, const detect::Samples& samples,
                            const detect::SampleCase& sample) const {
    ScratchLake scratch(lake_);
    Ingest(scratch.lake(), samples.source, sample.events);
    query::RowVisitor ignored([](const query::Value&) {});
    if (!samples.setup.empty()) scratch.lake().NewSession().Run(samples.setup, ignored);
    // Or a case that expects no match would pass for the wrong reason.
    const auto require_running = [](const detect::RuleStanding& standing) {
      if (standing.state != State::kRuns)
        throw Mistake("the rule does not run on these events: " + standing.reason);
    };
    std::int64_t rows = 0;
    query::RowVisitor matches([&](const query::Value&) { ++rows; });
    query::RunErrand(scratch.lake().state().Queries(), {.routine = true}, [&](query::StatementRun& run) {
      detect::Backtest(run, std::move(rules), {.on_standing = require_running}, matches);
    });
    return rows;
  }

  const Lake& lake_;
  const std::vector<detect::RuleFile>& files_;
  detect::RuleBook book_;
  std::vector<SampleOutcome> outcomes_;
};

}  // namespace

std::vector<SampleOutcome> TestRules(const Lake& lake,
                                     const std::optional<std::vector<detect::RuleFile>>& files,
                                     const CancelToken* cancel) {
  // `setup` is SQL that runs with the owner's rights.
  if (!lake.principal().empty())
    throw Error(ErrorCode::kPermissionDenied, "only the lake's owner may run the samples of rules");
  return Tester(lake, files ? *files : OwnRules(lake)).Run(cancel);
}

}  // namespace tarn::lake
