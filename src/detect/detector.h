#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "detect/events/rows.h"
#include "detect/match.h"

namespace tarn::detect {

/// What a table has gained since a detector last saw it.
struct Arrival {
  catalog::TableName name;
  /// The new rows, maybe none. Its `table` is the version that the pass sees.
  FileChoice added;
  /// The snapshot that the detector had seen, and the one that it will have. Nothing for an empty table.
  std::optional<std::int64_t> before;
  std::optional<std::int64_t> after;
  /// Rows were also changed or removed, so what was remembered of them no longer holds.
  bool rewritten = false;
};

struct Pass {
  /// One for each of the detector's Tables().
  std::vector<Arrival> arrivals;
  Micros now = 0;
  /// What the detector left here in its last committed pass. Small, and never made of cells.
  std::string memo;
};

/// Rules of one kind that run together, live and over history. For one thread at a time.
class Detector {
 public:
  virtual ~Detector() = default;

  /// Names its cursors, so it stays the same when its rules change.
  virtual std::string name() const = 0;
  /// How long it rests between passes. 0 follows each commit.
  virtual Micros interval() const { return 0; }
  /// Whether it wants passes in which nothing has arrived.
  virtual bool watches_clock() const { return false; }
  /// The Iceberg tables whose rows it matches, of those that exist.
  virtual std::vector<catalog::TableName> Tables(query::StatementContext& context) = 0;
  /// One for each of its rules.
  virtual std::vector<RuleStanding> Check(query::StatementContext& context) = 0;

  /// Under the caller's grants.
  virtual void Backtest(query::StatementContext& context, const TimeRange& range, const MatchSink& sink) = 0;
  /// Gives the matches that the arrivals add. A pass that was not committed comes again, maybe with more.
  virtual void Advance(query::StatementContext& context, Pass& pass, const MatchSink& sink) = 0;
};

using Detectors = std::vector<std::unique_ptr<Detector>>;

}  // namespace tarn::detect
