#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "lake/schedule/history.h"
#include "lake/schedule/tasks.h"

namespace tarn::lake {

/// Runs a lake's tasks as they come due, together with the lake's other servers: whoever first gets a task's
/// lease does that run. Thread-safe.
class Scheduler {
 public:
  struct Status {
    Task task;
    TaskHistory history;
    bool requested = false;
  };
  /// Called as a run ends, or is found to have ended with its server.
  using Listener = std::function<void(const Task&, const TaskHistory&)>;

  /// `lake` acts as its owner. `give_up` ends the runs that Drain() lets go on.
  Scheduler(Lake& lake, const CancelToken& give_up, Listener listener)
      : lake_(lake), give_up_(give_up), listener_(std::move(listener)), finder_(lake) {}

  /// `server` is how the history names this process.
  void Start(const std::string& server);
  /// Starts no more runs, and interrupts those that can be done again.
  void Drain();
  void Stop();

  // These two are for administrators, and audited.

  /// By name.
  std::vector<Status> List(const Lake& caller);
  /// Has this server run the task as soon as it can. Throws kNotFound, and kAlreadyExists if it is running.
  void Request(const Lake& caller, const std::string& name);

 private:
  struct Entry {
    Task task;
    Micros look_at = 0;  ///< When to ask the catalog whether it is due.
    bool requested = false;
    bool busy = false;
  };

  catalog::Catalog& Catalog() const;
  void Discover();
  void KeepDiscovering(const std::stop_token& stop);
  void Work(const std::stop_token& stop, bool upkeep);
  Entry* FirstToLookAt(bool upkeep);
  Micros Consider(const std::stop_token& stop, const Task& task, bool requested);
  void Run(const std::stop_token& stop, const Task& task, catalog::Lease& lease, TaskHistory& history);

  Lake& lake_;
  const CancelToken& give_up_;
  Listener listener_;
  std::string server_;

  std::mutex finder_mutex_;  ///< Taken before the other.
  TaskFinder finder_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::vector<std::jthread> threads_;
};

}  // namespace tarn::lake
