#include "detect/backtest.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "detect/alerts/access.h"
#include "detect/alerts/alert_spec.h"
#include "detect/alerts/grouper.h"
#include "detect/rules/failure.h"
#include "detect/rules/rule_book.h"
#include "query/alerts/json_rows.h"
#include "query/row_stream.h"
#include "query/statement_run.h"

namespace tarn::detect {
namespace {

using query::CountColumn;
using query::JsonColumn;
using query::TextColumn;
using query::TimeColumn;
using State = RuleStanding::State;

/// Matches are put in order this many bytes at a time.
constexpr std::size_t kSortedTogether = 256 * kMiB;
constexpr std::size_t kBytesForAMatch = 256;
constexpr int kMostWarnings = 20;

/// One result of a backtest.
class Report {
 public:
  Report(query::StatementRun& run, query::ResultSink& sink, std::vector<query::Column> columns)
      : run_(run), sink_(sink), columns_(std::move(columns)) {}

  void Write(const std::vector<std::optional<std::string>>& cells) {
    Rows().Write(cells);
    ++count_;
  }

  void End() {
    Rows().End();
    run_.guard().activity().event().row_count = count_;
  }

 private:
  query::RowStream& Rows() {
    if (rows_) return *rows_;
    run_.RecordStart();
    return rows_.emplace(sink_, columns_);
  }

  query::StatementRun& run_;
  query::ResultSink& sink_;
  std::vector<query::Column> columns_;
  std::optional<query::RowStream> rows_;
  std::int64_t count_ = 0;
};

using Matches = std::function<void(const MatchSink&)>;

std::string FieldsAsJson(const Event& event) {
  nlohmann::json fields = nlohmann::json::object();
  for (const EventField& field : event.fields) fields[field.name] = field.value;
  return query::JsonText(fields);
}

void ReportMatches(query::StatementRun& run, query::ResultSink& sink, const Matches& matches) {
  struct Line {
    Micros ts;
    RulePtr rule;
    TableUsePtr table;
    std::string uid;
    std::string fields;

    auto order() const { return std::tie(ts, rule->id, table->name, uid, fields); }
  };
  Report report(run, sink,
                {TimeColumn("ts"), TextColumn("level"), TextColumn("title"), TextColumn("table"),
                 TextColumn("rule_id"), TextColumn("uid"), JsonColumn("fields")});
  std::vector<Line> lines;
  std::size_t size = 0;
  const auto flush = [&] {
    std::ranges::sort(lines, {}, &Line::order);
    for (const Line& line : lines) {
      report.Write({FormatTime(line.ts), std::string(NameOf(line.rule->level)), line.rule->title,
                    line.table->name, line.rule->id,
                    line.uid.empty() ? std::nullopt : std::optional(line.uid), line.fields});
    }
    lines.clear();
    size = 0;
  };
  matches([&](const Match& match) {
    const Event& event = match.event;
    lines.push_back({event.ts, match.rule, event.table, event.uid, FieldsAsJson(event)});
    size += kBytesForAMatch + lines.back().fields.size();
    if (size > kSortedTogether) flush();
  });
  flush();
  report.End();
}

void ReportAlerts(query::StatementRun& run, query::ResultSink& sink, const Matches& matches) {
  AlertGrouper grouper(run.service().options().scratch_folder);
  matches([&](const Match& match) { grouper.Add(match); });
  Report report(run, sink,
                {TimeColumn("first_seen"), TextColumn("level"), TextColumn("title"), CountColumn("count"),
                 JsonColumn("key"), TimeColumn("last_seen"), TextColumn("rule_id"), TextColumn("tables")});
  for (const RaisedAlert& alert : grouper.Alerts()) {
    report.Write({FormatTime(alert.first_seen), std::string(NameOf(alert.level)), alert.title,
                  std::to_string(alert.count), alert.key, FormatTime(alert.last_seen), alert.rule->id,
                  fmt::format("{}", fmt::join(alert.tables, ", "))});
  }
  report.End();
}

void ReportRules(query::StatementRun& run, query::ResultSink& sink, const Matches& matches) {
  struct Tally {
    RulePtr rule;
    Micros first;
    Micros last;
    std::int64_t count = 0;
  };
  std::map<std::string, Tally> by_id;
  matches([&](const Match& match) {
    const Micros ts = match.event.ts;
    Tally& tally = by_id.try_emplace(match.rule->id, Tally{match.rule, ts, ts}).first->second;
    tally.first = std::min(tally.first, ts);
    tally.last = std::max(tally.last, ts);
    ++tally.count;
  });
  std::multimap<std::int64_t, const Tally*, std::greater<>> by_count;
  for (const auto& [id, tally] : by_id) by_count.emplace(tally.count, &tally);
  Report report(run, sink,
                {CountColumn("count"), TextColumn("level"), TextColumn("title"), TimeColumn("first_seen"),
                 TimeColumn("last_seen"), TextColumn("rule_id")});
  for (const auto& [count, tally] : by_count) {
    report.Write({std::to_string(count), std::string(NameOf(tally->rule->level)), tally->rule->title,
                  FormatTime(tally->first), FormatTime(tally->last), tally->rule->id});
  }
  report.End();
}

void WarnOfIdleRules(query::StatementRun& run, const std::vector<RuleStanding>& standings) {
  int faulty = 0;
  for (const RuleStanding& standing : standings) {
    if (standing.state < State::kCannotRun || ++faulty > kMostWarnings) continue;
    run.Warn(fmt::format("{}: rule {} {}: {}", standing.rule->file, standing.rule->id,
                         standing.state == State::kInvalid ? "is invalid" : "cannot run", standing.reason));
  }
  const std::int64_t running = std::ranges::count(standings, State::kRuns, &RuleStanding::state);
  if (running < std::ssize(standings)) {
    run.Warn(fmt::format("{} of {} can run on this lake; `tarn detect check` says why the others cannot",
                         FormatCount(running), Counted(std::ssize(standings), "rule")));
  }
}

}  // namespace

std::string_view NameOf(State state) {
  constexpr std::array kNames = {"runs", "no_table", "no_source", "cannot_run", "invalid"};
  return kNames.at(static_cast<std::size_t>(state));
}

RuleSet CompileChosen(query::StatementRun& run, const RuleChoice& choice, const Options& options,
                      const std::function<std::vector<RuleFile>()>& own) {
  if (!choice.files && !MayKnowRules(run))
    run.guard().RequireAdministrator("use the lake's own rules without SELECT on system.alerts");
  const bool sent = choice.files && !run.guard().is_owner();
  const RuleBook book = ReadRuleBook(choice.files ? *choice.files : own(), options,
                                     sent ? Allowance(*choice.files, run.cancel()) : Allowance());
  const std::set<std::string> only(choice.only.begin(), choice.only.end());
  std::set<std::string> unmet = only;
  RuleSet rules = book.Compile([&](const Rule& rule) {
    unmet.erase(rule.id);
    unmet.erase(rule.name);
    return only.empty() || only.contains(rule.id) || only.contains(rule.name);
  });
  if (!unmet.empty()) {
    throw Error(ErrorCode::kNotFound, fmt::format("no rule has the id or name {:?}", *unmet.begin()),
                Hint{"a rule that a correlation refers to runs by itself only with `generate: true`"});
  }
  return rules;
}

std::vector<RuleStanding> SiftRules(query::StatementRun& run, RuleSet& rules) {
  std::vector<RuleStanding> standings = rules.refused;
  std::erase_if(rules.detectors, [&](const std::unique_ptr<Detector>& detector) {
    if (run.cancel() != nullptr) run.cancel()->ThrowIfCancelled();
    const std::vector<RuleStanding> own = detector->Check(run);
    standings.insert(standings.end(), own.begin(), own.end());
    return std::ranges::count(own, State::kRuns, &RuleStanding::state) == 0;
  });
  std::ranges::stable_sort(standings, {}, [](const RuleStanding& each) { return std::tie(each.rule->file); });
  return standings;
}

void Backtest(query::StatementRun& run, RuleSet rules, const BacktestRequest& request,
              query::ResultSink& sink) {
  const std::vector<RuleStanding> standings = SiftRules(run, rules);
  if (request.on_standing) std::ranges::for_each(standings, request.on_standing);
  WarnOfIdleRules(run, standings);
  const Matches matches = [&](const MatchSink& take) {
    for (const auto& detector : rules.detectors) {
      try {
        detector->Backtest(run, request.range, take);
      } catch (const RuleFailed& failure) {
        run.Warn(
            fmt::format("{}: rule {} failed: {}", failure.rule->file, failure.rule->id, ReasonOf(failure)));
        if (request.on_standing) request.on_standing(Refusal(failure.rule, failure));
      }
    }
  };
  switch (request.report) {
    case BacktestRequest::Report::kMatches:
      return ReportMatches(run, sink, matches);
    case BacktestRequest::Report::kAlerts:
      return ReportAlerts(run, sink, matches);
    case BacktestRequest::Report::kRules:
      return ReportRules(run, sink, matches);
  }
}

}  // namespace tarn::detect
