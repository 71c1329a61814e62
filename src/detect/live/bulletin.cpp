#include "detect/live/bulletin.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "detect/live/silence.h"

namespace tarn::detect {
namespace {

using Kind = Metric::Kind;
using State = RuleStanding::State;

constexpr Metric kPasses{"tarn_detect_passes_total", Kind::kCounter, "Passes of live detectors, by outcome."};
constexpr Metric kDuration{"tarn_detect_pass_duration_seconds", Kind::kSeconds,
                           "How long those passes took."};
constexpr Metric kEvents{"tarn_detect_events_total", Kind::kCounter,
                         "New rows that were given to detectors."};
constexpr Metric kMatches{"tarn_detect_matches_total", Kind::kCounter, "Matches that were recorded."};
constexpr Metric kAlerts{"tarn_detect_alerts_total", Kind::kCounter, "New alerts for people to be told of."};
constexpr Metric kLost{"tarn_detect_history_lost_total", Kind::kCounter,
                       "Times that commits had expired before a detector saw them."};
constexpr Metric kLeading{"tarn_detect_leading", Kind::kGauge, "1 on the server that runs live detection."};
constexpr Metric kFailing{"tarn_detect_failing_detectors", Kind::kGauge, "Those that wait to try again."};
constexpr Metric kRefused{"tarn_detect_refused_rules", Kind::kGauge, "Rules that are broken or cannot run."};
constexpr Metric kLag{"tarn_detect_lag_seconds", Kind::kGauge,
                      "The age of the oldest commit that waits for a detector without a schedule."};

/// `tarn detect check` lists them all.
constexpr std::size_t kMostListed = 200;

double Seconds(Micros time) { return static_cast<double>(time) / kMicrosPerSecond; }

void NoteRefused(const std::vector<RuleStanding>& standings, std::vector<StatusRow>& notes) {
  for (const RuleStanding& standing : standings) {
    if (standing.state < State::kCannotRun || notes.size() > kMostListed) continue;
    const std::string& file = standing.rule->file;
    notes.push_back({.kind = "rule",
                     .name = standing.rule->id,
                     .state = standing.state == State::kInvalid ? "invalid" : "cannot_run",
                     .detail = file.empty() ? standing.reason : file + ": " + standing.reason,
                     .title = standing.rule->title});
  }
}

std::string Describe(const Trouble& trouble) {
  return fmt::format("{}, {}: {}", Counted(trouble.failures, "failure"), ErrorCodeName(trouble.code),
                     trouble.message);
}

/// A detector's name is its kind, and for one that has a single rule also a colon and that rule's id.
std::string KindOf(const Follower& follower) { return follower.name().substr(0, follower.name().find(':')); }

/// Null for a detector of many rules, and until it has checked its own.
const RuleStanding* OnlyRuleOf(const Follower& follower) {
  const bool single = KindOf(follower) != follower.name() && !follower.standings().empty();
  return single ? follower.standings().data() : nullptr;
}

std::string TitleOf(const Follower& follower) {
  if (const RuleStanding* only = OnlyRuleOf(follower)) return only->rule->title;
  if (follower.name() == "sigma") return "Sigma rules";
  if (follower.name() == "lists") return "Saved lists";
  return follower.name() == kSilenceDetector ? "Silent sources" : follower.name();
}

std::string DescribeRules(const Follower& follower) {
  if (const RuleStanding* only = OnlyRuleOf(follower)) {
    if (only->state == State::kRuns) return "";
    return only->state == State::kNoTable ? "no events yet" : "cannot run: " + only->reason;
  }
  const std::vector<RuleStanding>& standings = follower.standings();
  if (standings.empty()) return "";
  const std::int64_t running = std::ranges::count(standings, State::kRuns, &RuleStanding::state);
  return fmt::format("{} of {} running", FormatCount(running), Counted(std::ssize(standings), "rule"));
}

}  // namespace

std::vector<StatusRow> NotesOn(const Lineup& lineup) {
  if (lineup.rule_files() == 0 && lineup.failure().empty()) return {};
  std::vector<StatusRow> notes = {{.kind = "rules", .state = "loaded", .time = lineup.loaded_at()}};
  notes[0].detail = fmt::format("{}; {} refused", Counted(lineup.rule_files(), "file"),
                                Counted(std::ssize(lineup.refused()), "rule"));
  if (!lineup.failure().empty()) {
    notes[0].state = "failing";
    notes[0].detail = lineup.failure() + "; the rules that were loaded go on running";
  }
  NoteRefused(lineup.refused(), notes);
  return notes;
}

std::vector<StatusRow> NotesOn(const Follower& follower) {
  std::vector<StatusRow> notes = {{.kind = "detector", .name = follower.name(), .state = "ok"}};
  notes[0].detail = DescribeRules(follower);
  notes[0].title = TitleOf(follower);
  for (const Trouble& trouble : follower.Troubles()) {
    notes[0].state = "failing";
    if (trouble.table.empty()) {
      notes[0].detail = Describe(trouble);
    } else {
      notes.push_back({"table", follower.name(), trouble.table, "failing", Describe(trouble)});
    }
  }
  NoteRefused(follower.standings(), notes);
  return notes;
}

void AnnounceRules(const Environment& environment, const Lineup& lineup) {
  if (!environment.serves()) return;
  for (const StatusRow& note : NotesOn(lineup)) {
    if (note.kind == "rule")
      Log(LogLevel::kWarning, "rule refused", {{"rule", note.name}, {"reason", note.detail}});
  }
  Log(LogLevel::kInfo, "rules loaded",
      {{"files", lineup.rule_files()}, {"refused", std::ssize(lineup.refused())}});
}

void AnnounceUnreadRules(const Environment& environment, const Lineup& lineup) {
  if (environment.serves()) Log(LogLevel::kError, "cannot read the rules", {{"error", lineup.failure()}});
}

void AnnouncePass(const Environment& environment, const Follower& follower, const PassReport& report,
                  Micros duration) {
  if (!environment.serves()) return;
  Metrics& metrics = *environment.metrics;
  const std::string& detector = follower.name();
  // Rules come and go as users please, and their names are not for whoever may read metrics.
  const std::string kind = KindOf(follower);
  const Labels labels = {{"kind", kind}};
  metrics.Record(kPasses, {{"kind", kind}, {"outcome", "succeeded"}}, report.advanced ? 1 : 0);
  metrics.Record(kPasses, {{"kind", kind}, {"outcome", "failed"}}, report.failures.empty() ? 0 : 1);
  if (report.advanced) metrics.Record(kDuration, labels, Seconds(duration));
  metrics.Record(kEvents, labels, static_cast<double>(report.events));
  metrics.Record(kMatches, labels, static_cast<double>(report.matches));
  metrics.Record(kAlerts, labels, static_cast<double>(report.alerts));
  metrics.Record(kLost, {}, static_cast<double>(report.lost.size()));
  for (const Trouble& trouble : report.failures) {
    Log(LogLevel::kError, "detector failed",
        {{"detector", detector},
         {"title", TitleOf(follower)},
         {"table", trouble.table},
         {"code", std::string(ErrorCodeName(trouble.code))},
         {"failures", trouble.failures}});
  }
  for (const std::string& table : report.lost)
    Log(LogLevel::kError, "history lost",
        {{"detector", detector}, {"table", table}, {"effect", kHistoryLost}});
  if (report.alerts > 0)
    Log(LogLevel::kInfo, "alerts raised",
        {{"detector", detector}, {"title", TitleOf(follower)}, {"alerts", report.alerts}});
}

void AnnounceLateStart(const Environment& environment, const std::string& table) {
  if (!environment.serves()) return;
  Log(LogLevel::kWarning, "earlier events not examined",
      {{"table", table},
       {"hint",
        std::string("new rules raise no alerts for the events that are already stored; ") + kLookBack}});
}

void AnnounceVitals(const Environment& environment, const Vitals& vitals) {
  if (!environment.serves()) return;
  Metrics& metrics = *environment.metrics;
  metrics.Record(kLeading, {}, vitals.leading ? 1 : 0);
  metrics.Record(kFailing, {}, static_cast<double>(vitals.failing));
  metrics.Record(kRefused, {}, static_cast<double>(vitals.refused));
  metrics.Record(kLag, {},
                 vitals.waiting_since == 0 ? 0 : Seconds(std::max<Micros>(0, Now() - vitals.waiting_since)));
}

}  // namespace tarn::detect
