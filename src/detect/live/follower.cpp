#include "detect/live/follower.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "detect/alerts/recorder.h"
#include "detect/delivery/outbox.h"
#include "detect/live/new_rows.h"
#include "detect/live/table_view.h"
#include "iceberg/snapshot_properties.h"
#include "query/alerts/json_rows.h"

namespace tarn::detect {
namespace {

using query::StatementContext;

constexpr Micros kClockTick = 2 * kMicrosPerSecond;
/// A change to a table that a detector does not watch seldom makes it want that table.
constexpr Micros kLookAround = 5 * kMicrosPerSecond;
/// A server commits nothing but the time of a look this seldom.
constexpr Micros kStoreLookEvery = 600 * kMicrosPerSecond;
/// How long a server may have been dead before another takes over.
constexpr Micros kLongestTakeover = 600 * kMicrosPerSecond;

void NoteWaiting(Micros& since, const iceberg::Snapshot& commit) {
  const Micros time = commit.timestamp_ms * kMicrosPerMilli;
  if (since == 0 || time < since) since = time;
}

}  // namespace

/// One try at a pass.
class Follower::Attempt {
 public:
  Attempt(Follower& follower, const ProgressStore& store, const TableList& list, PassControl& control,
          PassReport& report)
      : follower_(follower), store_(store), list_(list), control_(control), report_(report) {}

  /// False if another process was first.
  bool Run(StatementContext& context, Examine examine, Micros now) {
    const Micros began = Now();
    Allow(0);
    if (!Enrol()) return false;
    FindTables(context);
    ForgetTables();
    follower_.advanced_ = std::max(follower_.advanced_, next_.passed);
    const bool examines = examine == Examine::kNow || (examine == Examine::kIfRested && follower_.IsRested());
    if (examines) ChooseSteps();
    if (!MoveCursors()) return false;
    if (!environment_.serves() || next_ != stored_.value || next_.looked + kStoreLookEvery < began)
      next_.looked = began;
    if (examines && (!moving_.empty() || detector_.watches_clock())) {
      if (!Advance(context, now)) return false;
      follower_.advanced_ = began;
    } else if (next_ != stored_.value && !store_.Commit({stored_.Replace(next_)})) {
      return false;
    }
    follower_.since_ = follower_.looked_ = began;
    follower_.resumes_ = false;
    follower_.more_ = examines && behind_;
    Conclude();
    // A server that is starting leaves it for later.
    if (examine != Examine::kNothing && !std::exchange(follower_.checked_, true)) CheckRules(context);
    return true;
  }

  /// The tables that may be why it failed.
  const Suspects& suspects() const { return moving_; }

 private:
  struct Watched {
    catalog::TableName name;
    const iceberg::TableMetadata* table;
    Cursor cursor;
    Backlog backlog;
    Backlog::Step step;

    bool behind() const { return !backlog.pending.empty() || backlog.rewritten; }
  };

  void Allow(std::int64_t rows) const {
    const double batches = std::clamp(static_cast<double>(rows) / options_.batch_rows, 1.0, 10'000.0);
    control_.deadline = Now() + static_cast<Micros>(batches * options_.pass_timeout);
  }

  /// The starting point is stored first, so that it holds even if the detector fails.
  bool Enrol() {
    stored_ = store_.ReadProgress(follower_.name_);
    if (!stored_.value) {
      const auto uuids = std::views::keys(list_.tables);
      const Progress first{.known = {uuids.begin(), uuids.end()}, .since = follower_.since_};
      if (!store_.Commit({stored_.Replace(first)})) return false;
      stored_ = store_.ReadProgress(follower_.name_);
      if (!stored_.value) return false;
    }
    next_ = *stored_.value;
    return true;
  }

  /// Null if it is gone, or cannot be read. Then it keeps its place, and is reported if it is `wanted`.
  const iceberg::TableMetadata* Open(StatementContext& context, const catalog::TableName& name, bool wanted) {
    try {
      return TableSeenBy(context, name);
    } catch (const Error& error) {
      const auto record = catalog_.FindTable(name);
      if (!record || error.code() == ErrorCode::kCancelled) throw;
      unreadable_.insert(record->uuid);
      if (!wanted) return nullptr;
      wanted_.insert(record->uuid);
      if (next_.known.contains(record->uuid) && !next_.tables.contains(record->uuid)) next_.since = since_;
      if (follower_.troubles_[record->uuid].due())
        follower_.Blame({{record->uuid, {name.ToString(), options_.batch_rows}}}, error, report_);
      return nullptr;
    }
  }

  /// In a table that the lake had before the detector wanted it.
  void Begin(const catalog::TableName& name, const iceberg::TableMetadata& table, TableProgress& progress) {
    progress.cursor = CursorAtTime(table, since_);
    const iceberg::Snapshot* start = FindSnapshot(table, progress.cursor.snapshot_id);
    if (start == nullptr || iceberg::SummaryCount(*start, "total-records") == 0) return;
    progress.began = std::max(since_, start->timestamp_ms * kMicrosPerMilli);
    begun_late_.insert(name.ToString());
  }

  void FindTables(StatementContext& context) {
    since_ = follower_.resumes_ ? next_.looked : follower_.since_;
    if (next_.since != 0) since_ = std::exchange(next_.since, 0);
    for (const catalog::TableName& name : detector_.Tables(context)) {
      const iceberg::TableMetadata* table = Open(context, name, /*wanted=*/true);
      if (table == nullptr || !wanted_.insert(table->uuid).second) continue;
      const auto [place, added] = next_.tables.try_emplace(table->uuid);
      if (added && next_.known.contains(table->uuid)) Begin(name, *table, place->second);
      const Cursor& cursor = place->second.cursor;
      const Watched& watched = watched_.emplace_back(name, table, cursor, Backlog(*table, cursor));
      if (!watched.behind()) follower_.troubles_.erase(table->uuid);
    }
    // A detector may have left a table out only because it could not read it.
    for (const auto& [uuid, entry] : list_.tables) {
      const bool followed = next_.tables.contains(uuid);
      if (!wanted_.contains(uuid) && (followed || !next_.known.contains(uuid)))
        Open(context, {entry.database, entry.table}, followed);
    }
  }

  /// A table that is no longer wanted keeps its cursor for a while, unless the rules were changed on purpose.
  void ForgetTables() {
    const auto dropped = [&](const std::string& uuid) {
      return !list_.tables.contains(uuid) && !catalog_.FindTableByUuid(uuid);
    };
    const bool edited = !follower_.edition_.empty() && follower_.edition_ != next_.edition;
    if (edited) next_.edition = follower_.edition_;
    for (auto& [uuid, table] : next_.tables) {
      if (wanted_.contains(uuid)) table.paused = 0;
      if (!wanted_.contains(uuid) && table.paused == 0) table.paused = Now();
    }
    std::erase_if(next_.tables, [&](const auto& entry) {
      const auto& [uuid, table] = entry;
      const bool goes =
          table.paused != 0 && (edited || table.paused + options_.keep_history < Now() || dropped(uuid));
      if (goes) forgotten_.push_back(uuid);
      return goes;
    });
    std::erase_if(follower_.troubles_, [&](const auto& entry) { return !wanted_.contains(entry.first); });
    std::erase_if(next_.known, dropped);
    for (const std::string& uuid : std::views::keys(list_.tables)) {
      if (!unreadable_.contains(uuid)) next_.known.insert(uuid);
    }
  }

  void ChooseSteps() {
    std::vector<Watched*> chosen;
    Watched* retried = nullptr;
    Micros earliest = Now();
    for (Watched& each : watched_) {
      if (!each.behind()) continue;
      const auto trouble = follower_.troubles_.find(each.table->uuid);
      if (trouble == follower_.troubles_.end()) {
        chosen.push_back(&each);
      } else if (trouble->second.retry_at <= earliest) {
        earliest = trouble->second.retry_at;
        retried = &each;
      }
    }
    follower_.last_was_retry_ = retried != nullptr && (chosen.empty() || !follower_.last_was_retry_);
    if (follower_.last_was_retry_) chosen = {retried};
    for (Watched* each : chosen) {
      std::int64_t rows = options_.batch_rows / std::ssize(chosen);
      if (const auto own = follower_.step_rows_.find(each->table->uuid); own != follower_.step_rows_.end())
        rows = std::min(rows, own->second);
      each->step = each->backlog.FirstStep(rows);
      moving_[each->table->uuid] = {each->name.ToString(), each->step.rows};
    }
  }

  /// False if a snapshot has expired meanwhile.
  bool MoveCursors() {
    follower_.waiting_since_ = 0;
    for (const Watched& each : watched_) {
      const std::string& uuid = each.table->uuid;
      const auto& pending = each.backlog.pending;
      const std::size_t taken = each.step.commits;
      const bool moves = moving_.contains(uuid);
      if (!pending.empty()) NoteWaiting(follower_.waiting_since_, *pending[0]);
      if (taken < pending.size()) NoteWaiting(still_waiting_, *pending[taken]);
      const auto trouble = follower_.troubles_.find(uuid);
      const bool may_follow = trouble == follower_.troubles_.end() || trouble->second.due();
      behind_ = behind_ || (moves ? taken < pending.size() : each.behind() && may_follow);

      TableProgress& table = next_.tables.at(uuid);
      if (moves) table.cursor = CursorAt(taken == 0 ? each.backlog.base : pending[taken - 1]);
      if (moves && each.backlog.lost) {
        table.lost = Now();
        lost_.push_back(each.name.ToString());
      }
      if (!moves && stored_.value->tables.contains(uuid)) continue;
      if (!follower_.commons_.pins.Aim(follower_.name_, *each.table, each.cursor, table.cursor)) return false;
    }
    return true;
  }

  bool Advance(StatementContext& context, Micros now) {
    std::int64_t work = 0;
    for (const Watched& each : watched_) work += each.step.rows;
    Allow(work);
    Pass pass{.now = now, .memo = next_.memo};
    std::int64_t events = 0;
    for (const Watched& each : watched_) {
      Step step = TakeStep(context, each.name, *each.table, each.cursor, each.backlog, each.step.commits);
      events += step.rows;
      pass.arrivals.push_back(std::move(step.arrival));
    }
    AlertRecorder recorder(context);
    for (const Arrival& arrival : pass.arrivals) ReadAt(context, arrival.name, arrival.after);
    std::int64_t matches = 0;
    detector_.Advance(context, pass, [&](Match match) {
      ++matches;
      recorder.Add(std::move(match));
    });
    const bool remembers = std::exchange(next_.memo, pass.memo) != pass.memo;
    if (matches > 0 || next_ != stored_.value) {
      next_.passed = Now();
      if (!(matches > 0 ? Commit(context, recorder) : store_.Commit({stored_.Replace(next_)}))) return false;
    }
    // The clock may be far ahead of what one pass takes on.
    report_.more = remembers && moving_.empty() && !environment_.serves();
    report_.advanced = true;
    report_.events = events;
    report_.matches = matches;
    return true;
  }

  /// The tables' metadata does not outlive it.
  bool Commit(StatementContext& context, AlertRecorder& recorder) {
    const std::scoped_lock lock(follower_.commons_.committing);
    context.Refresh();
    std::int64_t raised = 0;
    const bool done = recorder.Commit([&](const std::vector<NewAlert>& alerts) {
      raised = std::ssize(alerts);
      std::vector<catalog::Checkpoint> checkpoints;
      if (environment_.delivery != nullptr)
        checkpoints = Enqueue(environment_.warehouse, *environment_.delivery, alerts);
      checkpoints.push_back(stored_.Replace(next_));
      return checkpoints;
    });
    if (done) report_.alerts = raised;
    return done;
  }

  void Conclude() {
    for (const std::string& uuid : std::views::keys(moving_)) {
      follower_.troubles_.erase(uuid);
      const auto rows = follower_.step_rows_.find(uuid);
      if (rows == follower_.step_rows_.end()) continue;
      rows->second += (rows->second / 4) + 1;
      if (rows->second >= options_.batch_rows) follower_.step_rows_.erase(rows);
    }
    for (const std::string& uuid : forgotten_) follower_.commons_.pins.Review(uuid);
    report_.more = report_.more || follower_.more_;
    report_.lost = std::move(lost_);
    report_.begun_late = std::move(begun_late_);
    if (!follower_.listed_ || !follower_.listed_->NamesTheSame(list_)) follower_.checked_ = false;
    follower_.listed_ = list_;
    follower_.watched_ = std::move(wanted_);
    follower_.behind_ = behind_;
    follower_.waiting_since_ = still_waiting_;
    follower_.own_trouble_ = {};
  }

  void CheckRules(StatementContext& context) {
    try {
      context.Refresh();
      follower_.standings_ = detector_.Check(context);
    } catch (const Error&) {
      // The pass is committed, and whatever is wrong shows in the next one that it concerns.
    }
  }

  Follower& follower_;
  const ProgressStore& store_;
  const TableList& list_;
  PassControl& control_;
  PassReport& report_;
  Detector& detector_ = *follower_.detector_;
  const Environment& environment_ = follower_.commons_.environment;
  const Options& options_ = environment_.options;
  catalog::Catalog& catalog_ = environment_.warehouse.catalog();

  Stored<Progress> stored_;
  Progress next_;
  /// Where a known table starts that has no cursor yet.
  Micros since_ = 0;
  std::set<std::string> wanted_;
  std::set<std::string> unreadable_;
  std::vector<Watched> watched_;
  std::vector<std::string> forgotten_;
  Suspects moving_;
  // Once it has been committed:
  std::vector<std::string> lost_;
  std::set<std::string> begun_late_;
  bool behind_ = false;
  Micros still_waiting_ = 0;
};

Follower::Follower(Commons& commons, Entrant entrant)
    : commons_(commons),
      detector_(std::move(entrant.detector)),
      name_(detector_->name()),
      interval_(detector_->interval()),
      edition_(std::move(entrant.edition)),
      since_(entrant.since),
      resumes_(entrant.resumes) {}

bool Follower::IsRetryDue() const {
  return std::ranges::any_of(std::views::values(troubles_), &Trouble::due);
}

bool Follower::IsRested() const { return more_ || IsRetryDue() || advanced_ + interval_ <= Now(); }

bool Follower::IsDue(const TableList& list) const {
  if (own_trouble_.failures > 0) return own_trouble_.due();
  if (!listed_ || !checked_ || IsRetryDue()) return true;
  if (!IsRested()) return false;
  const Micros idle = Now() - looked_;
  const auto changed = [&](const std::string& uuid) {
    return list.LocationOf(uuid) != listed_->LocationOf(uuid);
  };
  if (behind_ || std::ranges::any_of(watched_, changed) || !list.NamesTheSame(*listed_)) return true;
  if (detector_->watches_clock()) return interval_ > 0 || idle >= kClockTick;
  // Rows reach system.audit when it is read, so a scheduled detector also looks at an unchanged lake.
  return idle >= std::max(kLookAround, interval_) && (interval_ > 0 || list != *listed_);
}

PassReport Follower::Run(const ProgressStore& store, const TableList& list, Examine examine, Micros now,
                         PassControl& control) {
  PassReport report;
  Attempt attempt(*this, store, list, control, report);
  try {
    const query::Errand errand{.action = "detect", .cancel = &control.cancel, .routine = true};
    query::RunInStatement(commons_.environment.queries(), errand, [&](StatementContext& context) {
      if (!attempt.Run(context, examine, now)) report.more = more_ = behind_ = true;
    });
  } catch (const std::exception& failure) {
    const Error late(ErrorCode::kLimitExceeded, "the pass ran out of time",
                     Hint{"mend the rule, or raise detect.pass_timeout in tarn.yml"});
    const bool cancelled = control.cancel.cancelled();
    if (!cancelled || Now() > control.deadline)
      Blame(attempt.suspects(), cancelled ? static_cast<const std::exception&>(late) : failure, report);
    // The tables that were not in it may go on.
    if (!attempt.suspects().empty()) {
      report.more = more_ = behind_ = true;
      own_trouble_ = {};
    }
  }
  commons_.pins.Release(name_);
  return report;
}

void Follower::Blame(const Suspects& suspects, const std::exception& failure, PassReport& report) {
  const auto note = [&](Trouble& trouble) {
    trouble.Note(failure);
    if (!commons_.environment.serves()) trouble.retry_at = std::numeric_limits<Micros>::max();
    report.failures.push_back(trouble);
  };
  if (suspects.empty()) note(own_trouble_);
  for (const auto& [uuid, suspect] : suspects) {
    Trouble& trouble = troubles_[uuid];
    trouble.table = suspect.table;
    if (suspects.size() > 1) continue;
    note(trouble);
    step_rows_[uuid] = suspect.rows / 4;
  }
}

void Follower::Succeed(const Follower& earlier) {
  if (earlier.listed_) return;
  since_ = std::min(since_, earlier.since_);
  resumes_ = earlier.resumes_;
}

void Follower::StandBy() {
  since_ = std::max(since_, Now() - kLongestTakeover);
  resumes_ = true;
  listed_.reset();
  troubles_.clear();
  own_trouble_ = {};
  waiting_since_ = 0;
}

std::vector<Trouble> Follower::Troubles() const {
  std::vector<Trouble> troubles;
  if (own_trouble_.failures > 0) troubles.push_back(own_trouble_);
  for (const Trouble& trouble : std::views::values(troubles_)) {
    if (trouble.failures > 0) troubles.push_back(trouble);
  }
  return troubles;
}

}  // namespace tarn::detect
