#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "detect/alerts/match_row.h"
#include "query/alerts/finding.h"
#include "query/alerts/table_edit.h"

namespace tarn::detect {

/// Past this, in a stream and an hour of event time, one further alert takes the matches of every new key.
inline constexpr std::int64_t kMostAlertsAnHour = 1000;

/// A row of one of the alerts' tables.
struct GroupedRow {
  Micros ts = 0;
  /// Of one that is stored.
  std::optional<query::RowPlace> place;
  std::string json;
};

/// An alert, with the matches that it gains.
struct Group {
  const Stream* stream = nullptr;
  std::string series;
  std::string id;
  /// Its `ts` is when its window opens. Only a stored alert has the rest.
  GroupedRow row;
  query::MatchTally gained;
  std::vector<std::string> first_matches;

  bool overflow() const;
  Heading heading() const;
};

/// Decides which alert each match belongs to. It sorts matches by series and time, on disk if they are many,
/// so neither their order nor their number matters.
class Grouping {
 public:
  /// Without a folder, all stays in memory.
  explicit Grouping(std::filesystem::path scratch_folder) : records_(std::move(scratch_folder)) {}

  void Add(const Match& match, const std::string& suppression = {});

  /// The stored rows that can bear on the matches of the rules that have one length of window.
  struct Reach {
    std::set<std::string> streams;
    /// Empty if they are too many to list.
    std::set<std::string> series;
    std::vector<std::pair<Micros, Micros>> times;
  };
  std::vector<Reach> Reaches() const;
  const std::map<std::string, Stream>& streams() const { return streams_; }

  // What is stored within reach: how many alerts, the alerts themselves, and the matches that are in none.
  void CountStored(const std::string& series, Micros ts);
  void AddStoredAlert(const std::string& series, GroupedRow alert);
  void AddStoredMatch(const std::string& series, const GroupedRow& match);

  struct Listener {
    /// For each new match, and each stored one that joins an alert. `alert_id` may be empty.
    std::function<void(const GroupedRow& match, const std::string& alert_id)> place;
    /// For each alert that has gained matches, once it has them all.
    std::function<void(const Group&)> finish;
  };
  /// Call it once.
  void Run(const Listener& listener);

 private:
  class Sweep;
  using StreamHour = std::pair<std::string, std::int64_t>;
  struct Touched {
    std::set<std::string> streams;
    std::set<std::string> series;
    std::set<std::int64_t> hours;
  };

  const Stream& FindStream(const Match& match, const std::string& suppression);
  void AddRecord(const std::string& series, char kind, const GroupedRow& row);
  Group NewGroup(const std::string& series, GroupedRow row) const;

  storage::SortedRecords records_;
  std::map<std::string, Stream> streams_;
  /// Saves hashing what a rule read for each of its matches.
  std::map<std::tuple<RulePtr, std::vector<TableUsePtr>, std::string>, const Stream*> known_streams_;
  /// By the length of the window.
  std::map<Micros, Touched> touched_;
  std::map<StreamHour, std::int64_t> raised_;
  std::map<StreamHour, Group> overflows_;
};

}  // namespace tarn::detect
