#include "detect/correlation/correlation_detector.h"

#include <fmt/format.h>

#include <algorithm>
#include <duckdb/common/types/data_chunk.hpp>
#include <limits>
#include <map>
#include <numeric>

#include "detect/correlation/correlator.h"
#include "detect/rules/failure.h"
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
  CorrelationDetector(Correlation correlation, std::size_t most_bytes)
      : correlation_(std::move(correlation)),
        back_(correlation_.reach_back()),
        ahead_(correlation_.reach_ahead()),
        slice_(std::max(kMicrosPerDay / 4, back_ + ahead_)),
        correlator_(correlation_, most_bytes),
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
    const std::vector<catalog::TableName> tables = Tables(context);
    std::set<std::int64_t> slices;
    for (const catalog::TableName& table : tables) {
      const std::string number = fmt::format("DISTINCT floor(epoch_us(ts) / {}::DOUBLE)::BIGINT", slice_);
      ScanRows(context, {table, range}, number, "ts IS NOT NULL", [&](duckdb::DataChunk& chunk) {
        for (duckdb::idx_t row = 0; row < chunk.size(); ++row)
          slices.insert(chunk.GetValue(0, row).GetValue<std::int64_t>());
      });
    }
    std::optional<Period> skipped;
    for (const std::int64_t number : slices) {
      const Micros since = number * slice_;
      const Period slice{std::max(since, range.since.value_or(since)),
                         std::min(since + slice_, range.until.value_or(since + slice_))};
      JudgeInParts(slice, skipped, [&](const Period& part) {
        for (const catalog::TableName& table : tables) Take(context, {table, Around(part)});
        correlator_.Settle();
        Report(context, correlator_.Matching(part.since, part.until), sink);
      });
    }
    if (skipped) context.Warn(fmt::format("rule '{}': {}", correlation_.rule->id, Explain(*skipped)));
  }

  void Advance(StatementContext& context, Pass& pass, const MatchSink& sink) override {
    const Period closing = CloseWindows(pass);
    try {
      AdvanceInMemory(context, pass, closing, sink);
    } catch (const Correlator::Overflow&) {
      AdvanceInParts(context, pass, closing, sink);
    }
  }

 private:
  using Snapshots = std::map<std::string, std::optional<std::int64_t>>;
  struct Period {
    Micros since = 0;
    Micros until = 0;

    bool empty() const { return since >= until; }
    bool Has(Micros time) const { return since <= time && time < until; }
    Period Within(const Period& other) const {
      return {std::max(since, other.since), std::min(until, other.until)};
    }
    Period With(const Period& other) const {
      return {std::min(since, other.since), std::max(until, other.until)};
    }
  };

  /// It keeps the hours that it has read for the next pass, and gives no match before it has all of them.
  void AdvanceInMemory(StatementContext& context, const Pass& pass, const Period& closing,
                       const MatchSink& sink) {
    const bool rewritten = std::ranges::any_of(pass.arrivals, &Arrival::rewritten);
    if (rewritten || seen_ != Positions(pass, &Arrival::before) || correlator_.size() > most_kept_) Forget();
    const bool fresh = hours_.empty();
    seen_.reset();

    std::vector<Sighting> arrived;
    std::set<std::int64_t> needed;
    for (const Arrival& arrival : pass.arrivals) {
      scanner_.Scan(context, {arrival.name, {}, &arrival.added}, [&](std::size_t rule, Event event) {
        needed.insert(FloorDiv(event.ts, kMicrosPerHour));
        arrived.push_back(correlator_.Admit(rule, std::move(event)));
      });
    }
    for (Micros time = closing.since; time < closing.until; time += kMicrosPerHour)
      needed.insert(FloorDiv(time, kMicrosPerHour));
    if (!closing.empty()) needed.insert(FloorDiv(closing.until, kMicrosPerHour));
    Recall(context, pass, needed);

    for (Sighting& sighting : arrived) correlator_.Add(std::move(sighting));
    Report(context, SettleArrivals(closing), sink);

    if (fresh) most_kept_ = correlator_.size() + (correlator_.size() / 4) + kSpareSightings;
    if (!rewritten) seen_ = Positions(pass, &Arrival::after);
  }

  /// For a backfill or a flood, which must not hold the rule up for good.
  void AdvanceInParts(StatementContext& context, const Pass& pass, const Period& closing,
                      const MatchSink& sink) {
    std::map<std::int64_t, Period> slices;
    const auto concerns = [&](const Period& period) {
      for (std::int64_t number = FloorDiv(period.since, slice_); number * slice_ < period.until; ++number) {
        const Period part = period.Within({number * slice_, (number + 1) * slice_});
        Period& slice = slices.try_emplace(number, part).first->second;
        slice = slice.With(part);
      }
    };
    if (!closing.empty()) concerns(closing);
    for (const Arrival& arrival : pass.arrivals) {
      scanner_.Scan(context, {arrival.name, {}, &arrival.added},
                    [&](std::size_t /*rule*/, const Event& event) {
                      concerns({event.ts - ahead_, event.ts + back_ + 1});
                    });
    }
    std::optional<Period> skipped;
    for (const auto& [number, slice] : slices) {
      JudgeInParts(slice, skipped, [&](const Period& part) {
        const TimeRange around = Around(part);
        TakeEarlier(context, pass, around);
        correlator_.Settle();
        for (const Arrival& arrival : pass.arrivals) Take(context, {arrival.name, around, &arrival.added});
        std::vector<const Sighting*> matches = SettleArrivals(closing);
        std::erase_if(matches, [&](const Sighting* match) { return !part.Has(match->event.ts); });
        Report(context, std::move(matches), sink);
      });
    }
    if (skipped) sink(FailureOf(*correlation_.rule, Explain(*skipped), pass.now, Uses(context)));
  }

  /// What has come to match in windows that were closed, and all that matches in those that close now.
  std::vector<const Sighting*> SettleArrivals(const Period& closing) {
    std::vector<const Sighting*> matches = correlator_.Settle();
    std::erase_if(matches, [&](const Sighting* match) { return match->event.ts >= closing.since; });
    if (!closing.empty())
      std::ranges::copy(correlator_.Matching(closing.since, closing.until), std::back_inserter(matches));
    return matches;
  }

  /// Halves a period whose events overflow, while that helps. `skipped` grows to cover what still does.
  void JudgeInParts(const Period& period, std::optional<Period>& skipped,
                    const std::function<void(const Period&)>& judge) {
    for (std::vector<Period> waiting{period}; !waiting.empty();) {
      const Period part = waiting.back();
      waiting.pop_back();
      Forget();
      try {
        judge(part);
      } catch (const Correlator::Overflow&) {
        if (part.until - part.since > (back_ + ahead_) / 2) {
          const Micros middle = std::midpoint(part.since, part.until);
          waiting.insert(waiting.end(), {{middle, part.until}, {part.since, middle}});
        } else {
          skipped = part.With(skipped.value_or(part));
        }
      }
    }
    Forget();
  }

  /// The times of the events that decide which of the period's match.
  TimeRange Around(const Period& period) const { return {period.since - back_, period.until + ahead_}; }

  static std::string Explain(const Period& skipped) {
    return fmt::format(
        "Some events from {} to {} were not judged, since their windows do not fit in memory. Narrow the "
        "correlation's rules, raise detect.correlation_memory in tarn.yml, or write a SQL detection.",
        FormatTime(skipped.since), FormatTime(skipped.until));
  }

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
    if (running > 0 && (!correlation.counts_rules() || correlation.HoldsForACount(running)))
      standing.state = State::kRuns;
    standing.tables.assign(tables.begin(), tables.end());
    return standing;
  }

  /// The times before which events were, and now are, past being undone by others.
  Period CloseWindows(Pass& pass) const {
    constexpr Micros kAlways = std::numeric_limits<Micros>::max();
    if (ahead_ == 0) {
      pass.memo.clear();
      return {kAlways, kAlways};
    }
    // In steps, since each one is a commit.
    const Micros patience = correlation_.patience();
    const Micros step = std::min(patience, 10 * kMicrosPerSecond);
    const Micros due = FloorDiv(ArrivedUntil(pass) - ahead_ - patience, step) * step;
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
    for (const auto& [first, end] : missing)
      TakeEarlier(context, pass, {first * kMicrosPerHour, end * kMicrosPerHour});
    correlator_.Settle();
  }

  void TakeEarlier(StatementContext& context, const Pass& pass, const TimeRange& range) {
    for (const Arrival& arrival : pass.arrivals) {
      const FileChoice files = SeenBefore(context, arrival, range.since.value_or(0), range.until.value_or(0));
      Take(context, {arrival.name, range, &files});
    }
  }

  void Take(StatementContext& context, const Rows& rows) {
    scanner_.Scan(context, rows, [&](std::size_t rule, Event event) {
      correlator_.Add(correlator_.Admit(rule, std::move(event)));
    });
  }

  std::vector<TableUsePtr> Uses(StatementContext& context) {
    std::vector<TableUsePtr> uses;
    for (std::size_t rule = 0; rule < correlator_.rules().size(); ++rule)
      std::ranges::move(scanner_.UsesOf(context, rule), std::back_inserter(uses));
    return uses;
  }

  void Report(StatementContext& context, std::vector<const Sighting*> matches, const MatchSink& sink) {
    if (matches.empty()) return;
    const std::vector<TableUsePtr> uses = Uses(context);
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
  /// How much time is judged at once, so that memory does not grow with the range.
  const Micros slice_;
  Correlator correlator_;
  SigmaScanner scanner_;
  /// The correlator has all events of these hours in these snapshots.
  std::set<std::int64_t> hours_;
  std::optional<Snapshots> seen_;
  std::size_t most_kept_ = 0;
};

}  // namespace

std::unique_ptr<Detector> NewCorrelationDetector(Correlation correlation, std::size_t most_bytes) {
  return std::make_unique<CorrelationDetector>(std::move(correlation), most_bytes);
}

}  // namespace tarn::detect
