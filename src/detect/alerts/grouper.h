#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "detect/match.h"

namespace tarn::detect {

class Grouping;

struct RaisedAlert {
  std::string id;
  RulePtr rule;
  std::string title;
  Level level = Level::kMedium;
  /// Those that the rule read for it.
  std::vector<std::string> tables;
  /// A JSON object of the fields in which its matches agree.
  std::string key;
  Micros first_seen = 0;
  Micros last_seen = 0;
  std::int64_t count = 0;
};

/// Groups matches as AlertRecorder would in a lake with no alert and no suppression. It stores nothing.
class AlertGrouper {
 public:
  /// Many matches are sorted there.
  explicit AlertGrouper(std::filesystem::path scratch_folder);
  ~AlertGrouper();
  AlertGrouper(const AlertGrouper&) = delete;
  AlertGrouper& operator=(const AlertGrouper&) = delete;

  /// In any order.
  void Add(const Match& match);
  /// By first_seen, then by id. Call it once, after the last Add().
  std::vector<RaisedAlert> Alerts();

 private:
  std::unique_ptr<Grouping> grouping_;
};

}  // namespace tarn::detect
