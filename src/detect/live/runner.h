#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "detect/live/environment.h"
#include "detect/live/status.h"

namespace tarn::detect {

/// What one detector did in a single run.
struct Tally {
  std::string detector;
  std::int64_t events = 0;
  std::int64_t matches = 0;
  std::int64_t alerts = 0;
  /// The tables whose history was found to be gone.
  std::vector<std::string> lost;
};

struct CaughtUp {
  std::vector<Tally> tallies;
  /// Failures and refused rules among them.
  std::vector<StatusRow> notes;
  /// The tables in which a detector has begun past stored events.
  std::set<std::string> begun_late;
};

/// Runs a lake's detectors over what is committed to it. For one thread at a time; passes have their own.
class Runner {
 public:
  explicit Runner(Environment environment);
  ~Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  /// Loads the rules, and fixes where each new detector starts. Throws if the rules cannot be read.
  void Start();
  /// After Start(). It works only while no other server does. Passes that are running when it is asked to
  /// stop are given up, and come again.
  void Serve(const std::stop_token& stop);
  /// In place of those two: gives each detector all that is there, whether or not it is due. Safe beside a
  /// server. `cancel` may be null.
  CaughtUp CatchUp(const CancelToken* cancel);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tarn::detect
