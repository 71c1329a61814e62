#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "detect/live/bulletin.h"
#include "detect/live/follower.h"

namespace tarn::detect {

/// The followers, and the threads on which their passes run. For one thread, apart from those.
class Crew {
 public:
  using Work = std::function<PassReport(Follower&, PassControl&)>;
  using Listener = std::function<void(const Follower&, const PassReport&, Micros duration)>;

  Crew(Commons& commons, Listener listener) : commons_(commons), listener_(std::move(listener)) {}
  ~Crew() { GiveUp(); }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// Only `names` stay. A follower that is replaced or removed in mid-pass has that pass cancelled.
  void Replace(std::vector<Entrant> entrants, const std::set<std::string>& names);
  /// Starts a pass for each idle follower that is due, while threads are free.
  void Dispatch(const std::function<bool(const Follower&)>& is_due, const Work& work);
  /// Reports the passes that have ended, and cancels those that are out of time.
  void Collect();
  /// Until a pass ends, at most.
  void Wait(const std::stop_token& stop, std::chrono::milliseconds time);
  /// Cancels every pass, and waits for it.
  void GiveUp();
  void StandBy();

  bool busy() const;
  /// These three are as of each follower's last pass.
  std::set<std::string> WatchedTables() const;
  std::vector<StatusRow> Notes() const;
  Micros WaitingSince() const;

 private:
  struct Seat {
    std::unique_ptr<Follower> follower;
    std::unique_ptr<Follower> successor;
    bool leaves = false;
    /// Null unless a pass is running, or has yet to be collected.
    std::unique_ptr<PassControl> control;
    Micros began = 0;
    std::atomic<bool> ended = false;
    PassReport report;
    std::set<std::string> watched;
    std::vector<StatusRow> notes;
    Micros waiting_since = 0;
    std::jthread thread;
  };

  void Finish(Seat& seat);

  Commons& commons_;
  Listener listener_;
  std::mutex mutex_;
  std::condition_variable_any woken_;
  bool any_ended_ = false;
  std::map<std::string, Seat> seats_;
};

}  // namespace tarn::detect
