#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/time_range.h"
#include "cli/command_list.h"
#include "cli/detect_live.h"
#include "cli/interrupt.h"
#include "cli/remote_result.h"
#include "cli/terminal.h"
#include "lake/rules.h"
#include "server/api/detect_routes.h"
#include "server/api/result_events.h"

namespace tarn::cli {
namespace {

using detect::BacktestRequest;
using nlohmann::json;

constexpr const char* kFooter = R"(Examples:
  tarn detect init
  tarn detect check --rules sigma/rules
  tarn detect run --rules sigma/rules --since 7d --summary
  tarn detect test --rules my-rules

A rule is Sigma, as published, or SQL. Those in the lake's folder `rules` run on
each commit while `tarn serve` does, and raise alerts: see `tarn alerts`.)";

constexpr const char* kRunFooter = R"(Examples:
  tarn detect run --rules sigma/rules --since 7d --summary
  tarn detect run --rules sigma/rules --rule 6f3e2987-db24-4c78-a860-b4f4095a7095
  tarn detect run --since 2026-03-01 --until 2026-04-01 --alerts

It stores no alert and tells no one.
The exit status is 3 if a rule is invalid or fails.)";

struct Arguments {
  std::vector<std::filesystem::path> paths;
  std::vector<std::string> only;
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::string workgroup;
  bool alerts = false;
  bool summary = false;
  bool stats = false;
  std::map<std::string, CommandList::Action> verbs;
  CLI::App* command = nullptr;
};

detect::RuleChoice ChoiceOf(const Arguments& arguments) {
  if (arguments.paths.empty()) return {std::nullopt, arguments.only};
  std::vector<detect::RuleFile> files = detect::ReadRuleFiles(arguments.paths);
  if (files.empty())
    throw Error(ErrorCode::kNotFound, "there is no .yml or .yaml file in " + arguments.paths[0].string());
  return {std::move(files), arguments.only};
}

json BodyOf(const detect::RuleChoice& choice) {
  json body = {{"only", choice.only}};
  if (!choice.files) return body;
  for (const auto& [name, text] : *choice.files) body["files"].push_back({{"name", name}, {"text", text}});
  return body;
}

ExitStatus Run(const CommonArguments& common, const Arguments& arguments, Output& out) {
  BacktestRequest request{.rules = ChoiceOf(arguments),
                          .range = ReadTimeRange(arguments.since, arguments.until),
                          .workgroup = arguments.workgroup,
                          .cancel = &Interruption()};
  if (arguments.alerts) request.report = BacktestRequest::Report::kAlerts;
  if (arguments.summary) request.report = BacktestRequest::Report::kRules;
  const auto printer = MakePrinter(common.format.value_or(Format::kTable), out);
  bool invalid = false;
  query::Stats stats;
  if (common.server) {
    json body = BodyOf(request.rules);
    body["report"] = std::array{"matches", "alerts", "rules"}.at(static_cast<std::size_t>(request.report));
    body["workgroup"] = request.workgroup;
    if (request.range.since) body["since"] = FormatTime(*request.range.since);
    if (request.range.until) body["until"] = FormatTime(*request.range.until);
    body["stream"] = true;
    Remote remote(*common.server);
    const json outcome = ReceiveResult(remote, JsonCall("POST", "/api/v1/detect/run", body), *printer);
    stats = StatsOf(outcome);
    invalid = outcome.at("invalid_rules") != 0;
  } else {
    request.on_standing = [&](const detect::RuleStanding& standing) {
      invalid |= standing.state == detect::RuleStanding::State::kInvalid;
    };
    stats = OpenLake(common).Backtest(request, *printer);
  }
  if (arguments.stats) PrintStats(stats);
  return invalid ? ExitStatus::kSomeInputRejected : ExitStatus::kDone;
}

json Standings(const CommonArguments& common, const detect::RuleChoice& choice) {
  if (common.server)
    return Remote(*common.server).Ask("POST", "/api/v1/detect/check", BodyOf(choice)).at("rules");
  json rules = json::array();
  for (const detect::RuleStanding& standing : lake::CheckRules(OpenLake(common), choice))
    rules.push_back(server::WriteStanding(standing));
  return rules;
}

ExitStatus Check(const CommonArguments& common, const Arguments& arguments, Output& out) {
  const Format format = common.format.value_or(Format::kTable);
  std::vector<query::Column> columns = {{"state"}, {"file"}, {"tables"}, {"reason"}};
  if (format != Format::kTable) columns.insert(columns.end(), {{"rule_id"}, {"title"}, {"kind"}, {"level"}});
  std::vector<std::vector<std::string>> rows;
  std::map<std::string, std::int64_t> counts;
  for (json& rule : Standings(common, ChoiceOf(arguments))) {
    ++counts[rule.at("state")];
    rule["tables"] = fmt::format("{}", fmt::join(rule.at("tables").get<std::vector<std::string>>(), ", "));
    std::vector<std::string>& row = rows.emplace_back();
    for (const query::Column& column : columns) row.push_back(rule.at(column.name));
  }
  PrintRows(format, out, columns, rows);
  std::string tally =
      fmt::format("of {}, {} can run here", Counted(std::ssize(rows), "rule"), FormatCount(counts["runs"]));
  for (const auto& [state, what] :
       {std::pair("no_table", "no events yet"), std::pair("no_source", "no source"),
        std::pair("cannot_run", "cannot run"), std::pair("invalid", "invalid")}) {
    if (counts[state] > 0) tally += fmt::format("; {}: {}", what, FormatCount(counts[state]));
  }
  PrintMessage("note", tally);
  return counts["invalid"] > 0 ? ExitStatus::kSomeInputRejected : ExitStatus::kDone;
}

ExitStatus Test(const CommonArguments& common, const Arguments& arguments, Output& out) {
  const std::vector<lake::SampleOutcome> outcomes =
      lake::TestRules(OpenLake(common), ChoiceOf(arguments).files, &Interruption());
  if (outcomes.empty()) {
    throw Error(ErrorCode::kNotFound, "no rule has sample events",
                Hint{"those of NAME.yml go in NAME.test.yml; `tarn detect init` writes examples"});
  }
  std::vector<std::vector<std::string>> rows;
  rows.reserve(outcomes.size());
  for (const auto& [file, name, problem] : outcomes)
    rows.push_back({problem.empty() ? "passed" : "failed", file, name, problem});
  PrintRows(common.format.value_or(Format::kTable), out, {{"outcome"}, {"file"}, {"case"}, {"problem"}},
            rows);
  const std::int64_t passed = std::ranges::count(outcomes, "", &lake::SampleOutcome::problem);
  PrintMessage("note",
               fmt::format("{} of {} passed", FormatCount(passed), Counted(std::ssize(outcomes), "case")));
  return passed == std::ssize(outcomes) ? ExitStatus::kDone : ExitStatus::kFailed;
}

ExitStatus Init(const CommonArguments& common, const Arguments& /*arguments*/, Output& /*out*/) {
  const lake::WrittenRules rules = lake::WriteStarterRules(OpenLake(common));
  PrintMessage("done",
               fmt::format("wrote {} to {}{}", Counted(rules.written, "starter rule"), rules.folder,
                           rules.kept > 0 ? fmt::format(", and kept {} that were there", rules.kept) : ""));
  PrintMessage("note",
               "they raise alerts for what is ingested once `tarn serve` or `tarn detect once` has run them; "
               "`tarn detect run --alerts` shows what they find in the events that are stored by then");
  return ExitStatus::kDone;
}

}  // namespace

void AddDetectCommand(CommandList& commands) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = arguments->command = commands.Add(
      "detect", "Run Sigma and SQL rules", [arguments](const CommonArguments& common, Output& out) {
        return arguments->verbs.at(arguments->command->get_subcommands().at(0)->get_name())(common, out);
      });
  command->footer(kFooter);
  const auto add = [&](const char* name, const char* description, auto* action) {
    arguments->verbs[name] = [action, &given = *arguments](const CommonArguments& common, Output& out) {
      return action(common, given, out);
    };
    return AddVerb(command, name, description);
  };
  CLI::App* run = add("run", "Backtest rules on stored events", Run)->footer(kRunFooter);
  CLI::App* check = add("check", "Say which rules apply to this lake, and why the others do not", Check);
  CLI::App* test = add("test", "Run the sample events that lie beside rules", Test);
  add("init", "Copy the starter rules into the lake", Init);
  AddLiveVerbs(command, arguments->verbs);

  for (CLI::App* verb : {run, check, test})
    verb->add_option("--rules", arguments->paths, "Files or folders; by default the lake's own")
        ->type_name("PATH");
  for (CLI::App* verb : {run, check})
    verb->add_option("--rule", arguments->only, "Only the rule with this id or name")->type_name("ID");
  run->add_option("--since", arguments->since, "From this time, date or age, such as 7d")->type_name("TIME");
  run->add_option("--until", arguments->until, "Only events before this")->type_name("TIME");
  CLI::Option* alerts =
      run->add_flag("--alerts", arguments->alerts, "One row for each alert that it would raise");
  run->add_flag("--summary", arguments->summary, "One row for each rule that matches")->excludes(alerts);
  run->add_option("--workgroup", arguments->workgroup, "Run under this workgroup's limits")
      ->type_name("NAME");
  run->add_flag("--stats", arguments->stats, "End standard error with what was scanned, as JSON");
}

}  // namespace tarn::cli
