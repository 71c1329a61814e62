#include "lake/schedule/scheduler.h"

#include <set>

#include "base/log.h"
#include "lake/background.h"
#include "lake/state.h"

namespace tarn::lake {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 100ms;
/// Upkeep has one thread of its own, so that neither kind of work holds up the other.
constexpr int kSqlThreads = 2;
/// Of a task that another server is running.
constexpr Micros kLookAgain = kMicrosPerSecond;
/// Another server may start a task that is not due, and die.
constexpr Micros kLookAtLeastEvery = 60 * kMicrosPerSecond;
constexpr Micros kLookAfterFailure = 10 * kMicrosPerSecond;
constexpr int kMostStoreAttempts = 6;

/// Often enough that a new table waits little more than one interval.
std::chrono::microseconds DiscoveryInterval(const ScheduleOptions& schedule) {
  Micros interval = 30 * kMicrosPerSecond;
  for (const Timetable* timetable : {&schedule.upkeep, &schedule.refresh})
    interval = std::min(interval, timetable->Next(0, 0).value_or(interval));
  return std::chrono::microseconds(interval);
}

void LogTrouble(const std::string& task, const std::exception& exception) {
  Log(LogLevel::kError, "cannot keep the schedule", {{"job", task}, {"code", CodeOf(exception)}});
}

}  // namespace

catalog::Catalog& Scheduler::Catalog() const { return lake_.state().Require().catalog(); }

void Scheduler::Start(const std::string& server) {
  server_ = server;
  finder_.CheckFiles();
  if (Catalog().read_only()) return;
  threads_.emplace_back([this](const std::stop_token& stop) { KeepDiscovering(stop); });
  for (int i = 0; i <= kSqlThreads; ++i)
    threads_.emplace_back([this, upkeep = i == 0](const std::stop_token& stop) { Work(stop, upkeep); });
}

void Scheduler::Drain() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

void Scheduler::Stop() {
  Drain();
  threads_.clear();
}

void Scheduler::Discover() {
  const std::scoped_lock finding(finder_mutex_);
  std::vector<Task> tasks = finder_.Find();
  std::vector<std::string> gone;
  {
    const std::scoped_lock lock(mutex_);
    std::set<std::string> names;
    for (Task& task : tasks) {
      const std::string& name = *names.insert(task.name).first;
      entries_.try_emplace(name, Entry{std::move(task)});
    }
    for (const auto& [name, entry] : entries_) {
      if (!entry.busy && !names.contains(name)) gone.push_back(name);
    }
    for (const std::string& name : gone) entries_.erase(name);
  }
  for (const std::string& name : gone) TaskHistory::Forget(Catalog(), name);
}

void Scheduler::KeepDiscovering(const std::stop_token& stop) {
  do {
    try {
      Discover();
    } catch (const std::exception& exception) {
      LogTrouble("", exception);
    }
  } while (Pause(stop, DiscoveryInterval(lake_.state().config.schedule)));
}

Scheduler::Entry* Scheduler::FirstToLookAt(bool upkeep) {
  const Micros now = Now();
  Entry* first = nullptr;
  for (auto& [name, entry] : entries_) {
    if (entry.busy || entry.look_at > now || (entry.task.kind == TaskKind::kUpkeep) != upkeep) continue;
    if (first == nullptr || entry.look_at < first->look_at) first = &entry;
  }
  return first;
}

void Scheduler::Work(const std::stop_token& stop, bool upkeep) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    Entry* entry = FirstToLookAt(upkeep);
    if (entry == nullptr) {
      lock.unlock();
      Pause(stop, kTick);
      continue;
    }
    entry->busy = true;
    const bool requested = entry->requested;
    lock.unlock();
    Micros look_at = 0;
    try {
      look_at = Consider(stop, entry->task, requested);
    } catch (const std::exception& exception) {
      LogTrouble(entry->task.name, exception);
      look_at = Now() + kLookAfterFailure;
    }
    lock.lock();
    entry->look_at = entry->requested && !requested ? 0 : look_at;
    entry->busy = false;
  }
}

/// Returns when to look at the task again.
Micros Scheduler::Consider(const std::stop_token& stop, const Task& task, bool requested) {
  TaskHistory history = TaskHistory::Load(Catalog(), task.name);
  const auto due = [&] { return requested || history.NextRun(task).value_or(Now() + kLookAgain) <= Now(); };
  if (due() || history.outcome == kRunning) {
    const std::unique_ptr<catalog::Lease> lease = Catalog().leases().TakePlace("schedule:" + task.name, 1);
    if (lease == nullptr) return Now() + kLookAgain;
    history = TaskHistory::Load(Catalog(), task.name);
    if (history.outcome == kRunning) {
      history.outcome = kInterrupted;
      history.Store(Catalog(), task.name);
      listener_(task, history);
    }
    if (due() && !stop.stop_requested()) Run(stop, task, *lease, history);
  }
  // Never in the past, so that a task that is always due lets the others have their turn.
  const Micros now = Now();
  return std::clamp(history.NextRun(task).value_or(now + kLookAtLeastEvery), now, now + kLookAtLeastEvery);
}

void Scheduler::Run(const std::stop_token& stop, const Task& task, catalog::Lease& lease,
                    TaskHistory& history) {
  // Stored first: a run that may have changed something must never look as if it had not begun.
  history = {.first_seen = history.first_seen,
             .failures = history.failures,
             .started = Now(),
             .outcome = kRunning,
             .server = server_};
  history.Store(Catalog(), task.name);
  {
    const std::scoped_lock lock(mutex_);
    entries_.at(task.name).requested = false;
  }
  CancelToken cancel;
  try {
    const std::jthread guard([&](const std::stop_token& ended) {
      while (Pause(ended, 5 * kTick)) {
        if (give_up_.cancelled() || (task.repeatable && stop.stop_requested()) || !lease.held())
          return cancel.Cancel();
      }
    });
    history.result = task.run(cancel);
  } catch (const std::exception& exception) {
    history.result = {CodeOf(exception)};
  }
  history.ended = Now();
  history.outcome = history.result.error_code.empty() ? kSucceeded : kFailed;
  if (history.outcome == kFailed && cancel.cancelled()) history.outcome = kInterrupted;
  history.failures = history.outcome == kFailed ? history.failures + 1 : 0;
  listener_(task, history);

  // Without the lease, another server has called this run interrupted, and may have begun the next.
  for (int attempt = 1; lease.held(); ++attempt) {
    try {
      return history.Store(Catalog(), task.name);
    } catch (const Error&) {
      if (attempt == kMostStoreAttempts || !Pause(stop, BackOff(attempt, 30s))) throw;
    }
  }
}

std::vector<Scheduler::Status> Scheduler::List(const Lake& caller) {
  std::vector<Status> statuses;
  caller.state().Act(caller.principal(), "list jobs", "", [&](policy::Guard& guard) {
    guard.RequireAdministrator("list jobs");
    Discover();
    {
      const std::scoped_lock lock(mutex_);
      statuses.reserve(entries_.size());
      for (const auto& [name, entry] : entries_) statuses.push_back({entry.task, {}, entry.requested});
    }
    for (Status& status : statuses) status.history = TaskHistory::Load(Catalog(), status.task.name);
  });
  return statuses;
}

void Scheduler::Request(const Lake& caller, const std::string& name) {
  caller.state().Act(caller.principal(), "run job", name, [&](policy::Guard& guard) {
    guard.RequireAdministrator("run a job");
    caller.state().RecordStart(guard);
    Discover();
    const std::scoped_lock finding(finder_mutex_);
    std::unique_lock lock(mutex_);
    const auto found = entries_.find(name);
    if (found == entries_.end())
      throw Error(ErrorCode::kNotFound, "there is no such job", Hint{"GET /api/v1/jobs lists them"});
    lock.unlock();
    if (TaskHistory::Load(Catalog(), name).outcome == kRunning)
      throw Error(ErrorCode::kAlreadyExists, "the job is running", Hint{"ask again once it has ended"});
    lock.lock();
    found->second.requested = true;
    found->second.look_at = 0;
  });
}

}  // namespace tarn::lake
