#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "detect/live/environment.h"
#include "detect/live/lineup.h"
#include "detect/live/pin_keeper.h"
#include "detect/live/table_list.h"
#include "detect/live/trouble.h"

namespace tarn::detect {

/// What the followers of one process share.
struct Commons {
  const Environment& environment;
  PinKeeper pins;
  /// Otherwise passes that raise alerts together would undo each other's work.
  std::mutex committing;
};

/// Shared with the thread that watches a pass.
struct PassControl {
  CancelToken cancel;
  /// The pass sets it. The watcher cancels the pass once it is past.
  std::atomic<Micros> deadline = std::numeric_limits<Micros>::max();
};

enum class Examine : std::uint8_t {
  kNothing,  ///< It only gives new tables their cursors.
  kIfRested,
  kNow,
};

struct PassReport {
  /// The detector ran, and that was committed or left nothing to commit.
  bool advanced = false;
  /// Another pass should follow at once.
  bool more = false;
  std::int64_t events = 0;
  std::int64_t matches = 0;
  std::int64_t alerts = 0;
  /// What failed in this pass.
  std::vector<Trouble> failures;
  /// The tables whose history was found to be gone.
  std::vector<std::string> lost;
  /// Those in which it has begun past stored events.
  std::set<std::string> begun_late;
};

/// Gives one detector each committed row once. For one thread at a time.
class Follower {
 public:
  Follower(Commons& commons, Entrant entrant);

  const std::string& name() const { return name_; }
  /// Thread-safe.
  bool follows_commits() const { return interval_ == 0; }
  /// Asks neither the catalog nor the store.
  bool IsDue(const TableList& list) const;
  /// One pass, of bounded size. It reports its failure, and throws nothing.
  PassReport Run(const ProgressStore& store, const TableList& list, Examine examine, Micros now,
                 PassControl& control);
  /// Takes over the starting point of the one that it replaces, if that has yet to store it.
  void Succeed(const Follower& earlier);
  /// While another server does the work.
  void StandBy();

  /// The tables that it watches, by UUID.
  const std::set<std::string>& watched() const { return watched_; }
  /// Those that have failed, and not succeeded since.
  std::vector<Trouble> Troubles() const;
  /// Of its rules, as of the last time that tables came or went.
  const std::vector<RuleStanding>& standings() const { return standings_; }
  /// When the oldest commit that it knows to be waiting was made, or 0.
  Micros waiting_since() const { return waiting_since_; }

 private:
  class Attempt;

  struct Suspect {
    std::string table;
    std::int64_t rows = 0;
  };
  /// By UUID.
  using Suspects = std::map<std::string, Suspect>;

  bool IsRetryDue() const;
  bool IsRested() const;
  /// Of several tables, each is tried alone before its failure counts.
  void Blame(const Suspects& suspects, const std::exception& failure, PassReport& report);

  Commons& commons_;
  const std::unique_ptr<Detector> detector_;
  const std::string name_;
  const Micros interval_;
  /// Empty while the rules are in doubt.
  const std::string edition_;
  /// The last time at which it is known to have wanted no other tables.
  Micros since_;
  /// The stored progress knows that time better.
  bool resumes_;

  /// As of the last pass that did not fail.
  std::optional<TableList> listed_;
  Micros looked_ = 0;
  Micros advanced_ = 0;
  Micros waiting_since_ = 0;
  /// It knows of commits that it could take.
  bool behind_ = false;
  /// It is catching up, and needs no rest first.
  bool more_ = false;
  std::set<std::string> watched_;
  std::vector<RuleStanding> standings_;
  /// Those are of the tables that the lake has.
  bool checked_ = false;

  Trouble own_trouble_;
  /// By UUID. Each of these tables gets passes of its own, so that it keeps no other waiting.
  std::map<std::string, Trouble> troubles_;
  bool last_was_retry_ = false;
  /// For tables whose steps have been made smaller after a failure.
  std::map<std::string, std::int64_t> step_rows_;
};

}  // namespace tarn::detect
