#include "detect/correlation/correlation_detector.h"

#include <fmt/format.h>

#include <algorithm>
#include <duckdb/common/types/data_chunk.hpp>
#include <limits>
#include <map>

#include "detect/correlation/correlator.h"
#include "iceberg/columns.h"
#include "query/commands/context.h"

namespace tarn::detect {
namespace {

using query::StatementContext;
using State = RuleStanding::State;

/// How many more events than a pass needed may stay in memory.
constexpr std::size_t kSpareSightings = 100'000;

/// The files of the snapshot that the detector had seen, which may have events of that time.
FileChoice SeenBefore(StatementContext& context, const Arrival& arrival, Micros since, Micros until) {
  using Op = iceberg::Predicate::Op;
  FileChoice files{arrival.added.table};
  const auto snapshot = std::ranges::find(files.table.snapshots, arrival.before, &iceberg::Snapshot::id);
  if (snapshot == files.table.snapshots.end()) return files;
  const int ts = iceberg::RequireColumn(files.table.schema(), {"ts"}).id;
  const iceberg::Predicate range{.op = Op::kAnd,
                                 .children = {{Op::kGreaterEqual, ts, {since}}, {Op::kLess, ts, {until}}}};
  files.tasks = iceberg::PlanScan(context.warehouse().store(), files.table, *snapshot, range).tasks;
  return files;
}

/// The time up to which the pass has everything that arrived: in a backlog, that is not now.
Micros ArrivedUntil(const Pass& pass) {
  Micros until = pass.now;
  for (const Arrival& arrival : pass.arrivals) {
    const iceberg::TableMetadata& table = arrival.added.table;
    const auto snapshot = std::ranges::find(table.snapshots, arrival.after, &iceberg::Snapshot::id);
    if (arrival.after != table.current_snapshot_id && snapshot != table.snapshots.end())
      until = std::min(until, snapshot->timestamp_ms * kMicrosPerMilli);
  }
  return until;
}

class CorrelationDetector final : public Detector {
 public:
  explicit CorrelationDetector(Correlation correlation)
      : correlation_(std::move(correlation)),
        back_(correlation_.reach_back()),
        ahead_(correlation_.reach_ahead()),
        correlator_(correlation_),
        scanner_(correlator_.rules()) {}

  std::string name() const override { return "correlation:" + correlation_.rule->id; }
  bool watches_clock() const override { return ahead_ > 0; }
  std::vector<catalog::TableName> Tables(StatementContext& context) override {
    return scanner_.Tables(context);
  }

  std::vector<RuleStanding> Check(StatementContext& context) override {
    const std::vector<RuleStanding> parts = scanner_.Check(context);
    auto next = parts.begin();
    return {StandingOf(correlation_, next)};
  }

  void Backtest(StatementContext& context, const TimeRange& range, const MatchSink& sink) override {
    // A slice at a time, so that memory does not grow with the range.
    const Micros slice = std::max(kMicrosPerDay / 4, back_ + ahead_);
    const std::vector<catalog::TableName> tables = Tables(context);
    std::set<std::int64_t> slices;
    for (const catalog::TableName& table : tables) {
      const std::string number = fmt::format("DISTINCT floor(epoch_us(ts) / {}::DOUBLE)::BIGINT", slice);
      ScanRows(context, {table, range}, number, "ts IS NOT NULL", [&](duckdb::DataChunk& chunk) {
        for (duckdb::idx_t row = 0; row < chunk.size(); ++row)
          slices.insert(chunk.GetValue(0, row).GetValue<std::int64_t>());
      });
    }
    for (const std::int64_t number : slices) {
      const Micros since = std::max(number * slice, range.since.value_or(number * slice));
      const Micros until = std::min((number + 1) * slice, range.until.value_or((number + 1) * slice));
      Forget();
      for (const catalog::TableName& table : tables) Take(context, {table, {since - back_, until + ahead_}});
      correlator_.Settle();
      Report(context, correlator_.Matching(since, until), sink);
    }
    Forget();
  }

  void Advance(StatementContext& context, Pass& pass, const MatchSink& sink) override {
    const bool rewritten = std::ranges::any_of(pass.arrivals, &Arrival::rewritten);
    if (rewritten || seen_ != Positions(pass, &Arrival::before) || correlator_.size() > most_kept_) Forget();
    const bool fresh = hours_.empty();
    seen_.reset();

    std::vector<Sighting> arrived;
    std::set<std::int64_t> needed;
    for (const Arrival& arrival : pass.arrivals) {
      if (arrival.added.tasks.empty()) continue;
      scanner_.Scan(context, {arrival.name, {}, &arrival.added}, [&](std::size_t rule, Event event) {
        needed.insert(FloorDiv(event.ts, kMicrosPerHour));
        arrived.push_back({rule, std::move(event)});
      });
    }
    const auto [was_closed, closed] = CloseWindows(pass);
    for (Micros time = was_closed; time < closed; time += kMicrosPerHour)
      needed.insert(FloorDiv(time, kMicrosPerHour));
    if (was_closed < closed) needed.insert(FloorDiv(closed, kMicrosPerHour));
    Recall(context, pass, needed);

    for (Sighting& sighting : arrived) correlator_.Add(sighting.rule, std::move(sighting.event));
    std::vector<const Sighting*> matches = correlator_.Settle();
    std::erase_if(matches, [&](const Sighting* match) { return match->event.ts >= was_closed; });
    if (was_closed < closed)
      std::ranges::copy(correlator_.Matching(was_closed, closed), std::back_inserter(matches));
    Report(context, std::move(matches), sink);

    if (fresh) most_kept_ = correlator_.size() + (correlator_.size() / 4) + kSpareSightings;
    if (!rewritten) seen_ = Positions(pass, &Arrival::after);
  }

 private:
  using Snapshots = std::map<std::string, std::optional<std::int64_t>>;

  /// A table's schema is part of it, since what was read of the table depends on that.
  static Snapshots Positions(const Pass& pass, std::optional<std::int64_t> Arrival::* snapshot) {
    Snapshots positions;
    for (const Arrival& arrival : pass.arrivals) {
      const iceberg::TableMetadata& table = arrival.added.table;
      positions[fmt::format("{} {}", table.uuid, table.current_schema_id)] = arrival.*snapshot;
    }
    return positions;
  }

  static RuleStanding StandingOf(const Correlation& correlation,
                                 std::vector<RuleStanding>::const_iterator& next) {
    RuleStanding standing{.rule = correlation.rule};
    std::set<std::string> tables;
    std::int64_t running = 0;
    for (const CorrelationInput& input : correlation.inputs) {
      const RuleStanding part = input.correlation ? StandingOf(*input.correlation, next) : *next++;
      tables.insert(part.tables.begin(), part.tables.end());
      running += part.state == State::kRuns ? 1 : 0;
      standing.state = std::max(standing.state, part.state);
      if (part.reason.empty()) continue;
      standing.reason +=
          fmt::format("{}{}: {}", standing.reason.empty() ? "" : "; ", input.reference, part.reason);
    }
    using Measure = Correlation::Measure;
    const bool counts_rules =
        correlation.measure == Measure::kRules || correlation.measure == Measure::kRulesInOrder;
    if (running > 0 && (!counts_rules || correlation.Holds(running * kOne))) standing.state = State::kRuns;
    standing.tables.assign(tables.begin(), tables.end());
    return standing;
  }

  /// The times before which events were, and now are, past being undone by others.
  std::pair<Micros, Micros> CloseWindows(Pass& pass) const {
    constexpr Micros kAlways = std::numeric_limits<Micros>::max();
    if (ahead_ == 0) {
      pass.memo.clear();
      return {kAlways, kAlways};
    }
    // In steps, since each one is a commit.
    const Micros step = std::min(correlation_.lateness, 10 * kMicrosPerSecond);
    const Micros due = FloorDiv(ArrivedUntil(pass) - ahead_ - correlation_.lateness, step) * step;
    const Micros was_closed = pass.memo.empty() ? due : std::stoll(pass.memo);
    const Micros closed = std::clamp(due, was_closed, was_closed + kMicrosPerDay);
    pass.memo = std::to_string(closed);
    return {was_closed, closed};
  }

  /// Reads what is missing of the earlier events that can bear on those of these hours.
  void Recall(StatementContext& context, const Pass& pass, const std::set<std::int64_t>& needed) {
    const std::int64_t reach = FloorDiv(back_ + ahead_ - 1, kMicrosPerHour) + 1;
    std::vector<std::pair<std::int64_t, std::int64_t>> missing;
    for (const std::int64_t middle : needed) {
      for (std::int64_t hour = middle - reach; hour <= middle + reach; ++hour) {
        if (!hours_.insert(hour).second) continue;
        if (missing.empty() || missing.back().second != hour) missing.emplace_back(hour, hour);
        ++missing.back().second;
      }
    }
    for (const auto& [first, end] : missing) {
      for (const Arrival& arrival : pass.arrivals) {
        const FileChoice files = SeenBefore(context, arrival, first * kMicrosPerHour, end * kMicrosPerHour);
        Take(context, {arrival.name, {first * kMicrosPerHour, end * kMicrosPerHour}, &files});
      }
    }
    correlator_.Settle();
  }

  void Take(StatementContext& context, const Rows& rows) {
    scanner_.Scan(context, rows,
                  [&](std::size_t rule, Event event) { correlator_.Add(rule, std::move(event)); });
  }

  void Report(StatementContext& context, std::vector<const Sighting*> matches, const MatchSink& sink) {
    if (matches.empty()) return;
    std::vector<TableUsePtr> uses;
    for (std::size_t rule = 0; rule < correlator_.rules().size(); ++rule)
      std::ranges::move(scanner_.UsesOf(context, rule), std::back_inserter(uses));
    std::ranges::stable_sort(matches, {}, [](const Sighting* match) { return match->event.ts; });
    for (const Sighting* sighting : matches) {
      Match match = correlator_.Describe(*sighting);
      match.also_read = uses;
      sink(std::move(match));
    }
  }

  void Forget() {
    correlator_.Clear();
    hours_.clear();
    seen_.reset();
  }

  const Correlation correlation_;
  const Micros back_;
  const Micros ahead_;
  Correlator correlator_;
  SigmaScanner scanner_;
  /// The correlator has all events of these hours in these snapshots.
  std::set<std::int64_t> hours_;
  std::optional<Snapshots> seen_;
  std::size_t most_kept_ = 0;
};

}  // namespace

std::unique_ptr<Detector> NewCorrelationDetector(Correlation correlation) {
  return std::make_unique<CorrelationDetector>(std::move(correlation));
}

}  // namespace tarn::detect
