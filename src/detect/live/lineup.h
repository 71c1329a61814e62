#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "detect/live/environment.h"
#include "detect/live/progress.h"
#include "detect/live/rule_watch.h"

namespace tarn::detect {

/// A detector that is about to be followed.
struct Entrant {
  std::unique_ptr<Detector> detector;
  /// Changes when its rules do. Empty if one of them may be missing by mistake.
  std::string edition;
  /// Where it starts in a table that it has not watched before.
  Micros since = 0;
  /// It may have run before in another process. If so, it starts where it last looked instead.
  bool resumes = false;
};

/// Says which detectors a lake has: those of its rule files, of its saved lists, and the watch for silence.
class Lineup {
 public:
  struct Change {
    /// They are new, or take the place of those of their names.
    std::vector<Entrant> entrants;
    bool rules_loaded = false;
    bool rules_failed = false;
  };

  explicit Lineup(const Environment& environment) : environment_(environment), watch_(environment.options) {}

  /// Nothing while all is the same. Only the first call throws if the rules cannot be read; after that the
  /// old ones stay.
  std::optional<Change> Refresh();
  /// Puts them on the roster. With `retire`, others lose their progress, though only after a while if they
  /// may be missing by mistake. Returns the tables in which those had cursors.
  std::set<std::string> Enlist(const ProgressStore& store, bool retire) const;

  const std::set<std::string>& names() const { return names_; }
  /// The files are being written, and passes should wait for them.
  bool settling() const { return settling_; }
  std::int64_t rule_files() const { return rule_files_; }
  Micros loaded_at() const { return loaded_at_; }
  const std::vector<RuleStanding>& refused() const { return refused_; }
  /// Why the files could not be read again, if so.
  const std::string& failure() const { return failure_; }

 private:
  void LoadRules(Change& change);

  const Environment& environment_;
  RuleWatch watch_;
  bool settling_ = false;
  std::int64_t rule_files_ = 0;
  Micros loaded_at_ = 0;
  bool in_doubt_ = false;
  std::vector<RuleStanding> refused_;
  std::string failure_;
  std::set<std::string> of_rules_;
  std::set<Micros> lists_saved_;
  std::set<std::string> names_;
};

}  // namespace tarn::detect
