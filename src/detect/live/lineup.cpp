#include "detect/live/lineup.h"

#include <ranges>
#include <utility>

#include "detect/lists/list_detector.h"
#include "detect/live/silence.h"

namespace tarn::detect {

void Lineup::LoadRules(Change& change) {
  RuleWatch::Loaded loaded;
  try {
    loaded = watch_.Load();
  } catch (const std::exception& error) {
    if (loaded_at_ == 0) throw;
    change.rules_failed = failure_ != error.what();
    failure_ = error.what();
    return;
  }
  change.rules_loaded = true;
  failure_.clear();
  const bool first = std::exchange(loaded_at_, Now()) == 0;
  rule_files_ = loaded.files;
  in_doubt_ = loaded.edition.empty();
  refused_ = std::move(loaded.rules.refused);
  of_rules_.clear();
  for (std::unique_ptr<Detector>& detector : loaded.rules.detectors) {
    of_rules_.insert(detector->name());
    change.entrants.push_back({std::move(detector), loaded.edition, loaded.since, /*resumes=*/first});
  }
}

std::optional<Lineup::Change> Lineup::Refresh() {
  const bool first = loaded_at_ == 0;
  const std::set<Micros> saved = ListSaveTimes(environment_.warehouse);
  const RuleWatch::Look look = first ? RuleWatch::Look::kChanged : watch_.Check();
  settling_ = look == RuleWatch::Look::kSettling;
  if (look != RuleWatch::Look::kChanged && saved == lists_saved_) return std::nullopt;

  Change change;
  if (look == RuleWatch::Look::kChanged) LoadRules(change);
  std::set<std::string> names = of_rules_;
  if (!saved.empty()) {
    std::unique_ptr<Detector> lists = NewListDetector();
    names.insert(lists->name());
    if (saved != lists_saved_) {
      const Micros latest = *saved.rbegin();
      const Micros since = lists_saved_.empty() ? *saved.begin() : latest;
      change.entrants.push_back({std::move(lists), std::to_string(latest), since, /*resumes=*/first});
    }
  }
  lists_saved_ = saved;
  // Its defaults alone do not switch detection on.
  const SilenceOptions& silence = environment_.options.silence;
  if (silence.asked_for() || (!names.empty() && silence.after != 0)) {
    names.insert(kSilenceDetector);
    if (!names_.contains(kSilenceDetector))
      change.entrants.push_back({NewSilenceDetector(environment_), "", Now()});
  }
  names_ = std::move(names);
  return change;
}

std::set<std::string> Lineup::Enlist(const ProgressStore& store, bool retire) const {
  const std::set<std::string> built_in = {kSilenceDetector, NewListDetector()->name()};
  while (true) {
    const Stored<Roster> stored = store.ReadRoster();
    const Roster before = stored.value.value_or(Roster());
    Roster roster;
    std::vector<catalog::Checkpoint> checkpoints;
    std::set<std::string> tables;
    for (const std::string& name : names_) roster[name] = 0;
    for (const auto& [name, missing_since] : before) {
      if (names_.contains(name)) continue;
      const Micros since = missing_since == 0 && retire ? Now() : missing_since;
      const bool may_return =
          in_doubt_ && !built_in.contains(name) && since + environment_.options.keep_history > Now();
      if (!retire || may_return) {
        roster[name] = since;
        continue;
      }
      const Stored<Progress> progress = store.ReadProgress(name);
      checkpoints.push_back(progress.Replace(std::nullopt));
      if (!progress.value) continue;
      for (const std::string& uuid : std::views::keys(progress.value->tables)) tables.insert(uuid);
    }
    checkpoints.push_back(stored.Replace(roster));
    if (roster == before || store.Commit(std::move(checkpoints))) return tables;
  }
}

}  // namespace tarn::detect
