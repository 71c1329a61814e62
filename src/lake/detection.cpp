#include "lake/detection.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "detect/live/runner.h"
#include "ingest/definition/source_name.h"
#include "lake/delivery.h"
#include "lake/state.h"
#include "query/row_stream.h"

namespace tarn::lake {
namespace {

using detect::StatusRow;
using query::CountColumn;
using query::TextColumn;
using Cell = std::optional<std::string>;

constexpr int kMostWarnings = 10;
constexpr int kMostTablesNamed = 5;

Cell TextOrNull(const std::string& text) { return text.empty() ? Cell() : text; }
Cell CountOrNull(std::optional<std::int64_t> count) { return count ? std::to_string(*count) : Cell(); }

std::set<std::string> ExpectedSources(const Config& config) {
  std::vector<std::string> written;
  written.reserve(config.watch.paths.size());
  for (const Watch& watch : config.watch.paths) written.push_back(watch.source);
  for (const WatchedQueue& queue : config.watch.queues) {
    for (const Watch& route : queue.routes) written.push_back(route.source);
  }
  for (const SyslogOptions& syslog : config.push.syslog) written.push_back(syslog.format.source);
  for (const KafkaOptions& kafka : config.push.kafka) written.push_back(kafka.format.source);
  std::set<std::string> sources;
  for (const std::string& name : written) sources.insert(ingest::NormalSourceName(name));
  return sources;
}

detect::Environment EnvironmentOf(Lake::State& state, Metrics* metrics) {
  return {state.Require(),
          [&state]() -> query::Service& { return state.Queries(); },
          *state.config.detect,
          state.config.alerts.get(),
          ExpectedSources(state.config),
          metrics};
}

std::string TitleOf(const detect::Tally& tally, const std::vector<StatusRow>& notes) {
  const auto note = std::ranges::find_if(
      notes, [&](const StatusRow& each) { return each.kind == "detector" && each.name == tally.detector; });
  return note == notes.end() ? tally.detector : note->title;
}

void Warn(const detect::CaughtUp& done, query::ResultSink& sink) {
  std::int64_t invalid = 0;
  for (const StatusRow& note : done.notes) {
    if (note.state == "invalid" && ++invalid <= kMostWarnings)
      sink.Notify({true, fmt::format("the rule {} is refused: {}", note.name, note.detail)});
  }
  if (invalid > kMostWarnings) sink.Notify({true, "more rules are refused; `tarn detect check` lists them"});
  for (const detect::Tally& tally : done.tallies) {
    for (const std::string& table : tally.lost)
      sink.Notify(
          {true, fmt::format("{} in {}: {}", TitleOf(tally, done.notes), table, detect::kHistoryLost)});
  }
  if (!done.begun_late.empty()) {
    const std::string tables = std::ssize(done.begun_late) > kMostTablesNamed
                                   ? Counted(std::ssize(done.begun_late), "table")
                                   : fmt::format("{}", fmt::join(done.begun_late, ", "));
    sink.Notify({true, fmt::format("new rules start with the next commit, so the events already stored in {} "
                                   "raise no alerts; {}",
                                   tables, detect::kLookBack)});
  }
  if (done.tallies.empty()) {
    sink.Notify({true,
                 "there is nothing to detect: the lake has no rule that runs, and no saved list; "
                 "`tarn detect init` writes some rules"});
  }
}

void WriteDetector(const detect::Tally& tally, const std::vector<StatusRow>& notes, query::RowStream& rows) {
  std::vector<std::string> details;
  bool failed = false;
  for (const StatusRow& note : notes) {
    if (note.name != tally.detector || (note.kind != "detector" && note.kind != "table")) continue;
    failed = failed || note.state == "failing";
    if (!note.detail.empty())
      details.push_back(note.table.empty() ? note.detail : note.table + ": " + note.detail);
  }
  rows.Write({"detector", tally.detector, TitleOf(tally, notes), failed ? kDetectionFailed : "ok",
              CountOrNull(tally.events), CountOrNull(tally.matches), CountOrNull(tally.alerts),
              TextOrNull(fmt::format("{}", fmt::join(details, "; ")))});
}

void WriteDestination(const DeliveryRound& round, query::RowStream& rows) {
  std::vector<std::string> details;
  if (round.withheld > 0) details.push_back(FormatCount(round.withheld) + " withheld");
  if (round.postponed > 0) details.push_back(FormatCount(round.postponed) + " to be tried again");
  if (round.failed > 0) details.push_back(FormatCount(round.failed) + " given up");
  if (!round.error.empty()) details.push_back(round.error);
  rows.Write({"destination", round.destination, round.destination,
              round.error.empty() ? "ok" : kDetectionFailed, Cell(), Cell(), CountOrNull(round.sent),
              TextOrNull(fmt::format("{}", fmt::join(details, "; ")))});
}

}  // namespace

void DetectOnce(const Lake& lake, query::ResultSink& sink, const CancelToken* cancel) {
  Lake::State& state = lake.state();
  detect::CaughtUp done;
  std::vector<DeliveryRound> rounds;
  state.Act(lake.principal(), "detect once", "", [&](policy::Guard& guard) {
    guard.RequireAdministrator("run `tarn detect once`");
    // Rules or settings are enough of a lake to fix a starting point in.
    if (std::filesystem::exists(state.folder / "tarn.yml") || std::filesystem::exists(state.folder / "rules"))
      state.FindOrCreate();
    state.RecordStart(guard);
    done = detect::Runner(EnvironmentOf(state, nullptr)).CatchUp(cancel);
    rounds = DeliverDue(lake, cancel);
  });
  Warn(done, sink);
  query::RowStream rows(
      sink, {TextColumn("kind"), TextColumn("name"), TextColumn("title"), TextColumn("state"),
             CountColumn("events"), CountColumn("matches"), CountColumn("alerts"), TextColumn("detail")});
  // Those that found something come first.
  std::ranges::stable_sort(done.tallies, std::greater(), [](const detect::Tally& tally) {
    return std::tuple(tally.alerts, tally.matches, tally.events);
  });
  for (const detect::Tally& tally : done.tallies) WriteDetector(tally, done.notes, rows);
  for (const DeliveryRound& round : rounds) WriteDestination(round, rows);
  rows.End();
}

void ShowDetection(const Lake& lake, query::ResultSink& sink) {
  lake.state().RequireAdministrator(lake.principal(), "detect status");
  const std::vector<StatusRow> status = detect::ReadStatus(lake.state().Require());
  query::RowStream rows(sink,
                        {TextColumn("kind"), TextColumn("name"), TextColumn("title"), TextColumn("table"),
                         TextColumn("state"), CountColumn("commits_behind"), CountColumn("lag_seconds"),
                         query::TimeColumn("last_pass"), TextColumn("detail")});
  for (const StatusRow& row : status) {
    const Micros second = FloorDiv(row.time, kMicrosPerSecond) * kMicrosPerSecond;
    rows.Write({row.kind, TextOrNull(row.name), TextOrNull(row.title), TextOrNull(row.table), row.state,
                CountOrNull(row.commits_behind), CountOrNull(row.lag_seconds),
                row.time == 0 ? Cell() : FormatTime(second), TextOrNull(row.detail)});
  }
  rows.End();
}

LiveDetection::LiveDetection(const Lake& lake, Metrics& metrics) : lake_(lake), metrics_(metrics) {}

LiveDetection::~LiveDetection() = default;

void LiveDetection::Start() {
  if (lake_.state().Require().catalog().read_only()) return;
  runner_ = std::make_unique<detect::Runner>(EnvironmentOf(lake_.state(), &metrics_));
  runner_->Start();
  thread_ = std::jthread([this](const std::stop_token& stop) { runner_->Serve(stop); });
}

void LiveDetection::Drain() { thread_.request_stop(); }

void LiveDetection::Stop() {
  thread_ = {};
  runner_.reset();
}

}  // namespace tarn::lake
