#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace tarn::catalog {
class Warehouse;
}

namespace tarn::detect {

/// Held by the one process that runs live detection.
inline constexpr const char* kDetectionLease = "detect";

/// One line of `tarn detect status`. It quotes no event.
struct StatusRow {
  std::string kind;  ///< "runner", "rules", "rule", "detector" or "table".
  std::string name;
  std::string table;
  std::string state;
  std::string detail;
  /// What people know the detector or the rule by.
  std::string title;
  /// The detector's last committed pass, or when the rules were loaded. 0 if there is none.
  Micros time = 0;
  std::optional<std::int64_t> commits_behind;
  /// The age of the oldest of those.
  std::optional<std::int64_t> lag_seconds;

  bool operator==(const StatusRow&) const = default;
};

/// Leaves in the catalog what only the runner knows, so that any process can tell.
void PublishNotes(const catalog::Warehouse& warehouse, const std::vector<StatusRow>& notes);

/// Those notes, and how far behind each cursor is now.
std::vector<StatusRow> ReadStatus(const catalog::Warehouse& warehouse);

/// What to tell people of the events that a table had before a detector began in it.
inline constexpr const char* kLookBack =
    "`tarn detect run --alerts` shows what the rules find in them, and `tarn search --list NAME` what a list "
    "does";

/// What to tell people when the history that a detector needed was gone.
inline constexpr const char* kHistoryLost =
    "commits expired before the detector saw them, so it took every file written since: no stored event was "
    "passed over, but some may have been matched twice, and windows lacked earlier events";

}  // namespace tarn::detect
