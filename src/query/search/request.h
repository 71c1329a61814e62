#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/limits.h"
#include "base/time_range.h"

namespace tarn::query {

inline constexpr std::size_t kLongestList = 64 * kMiB;
inline constexpr std::size_t kMostIndicators = 1'000'000;

/// A list file, as people save it: one indicator a line, or CSV.
struct ListText {
  std::string text;
  /// The header of the column to read. Empty to find it.
  std::string column;
};

/// The text of a file's bytes, which may be compressed. Throws kInvalidInput and kLimitExceeded.
std::string DecodeListFile(std::string bytes);

/// A search warns its sink exactly when its result is incomplete: an entry of the list was invalid, or a
/// table could not be read.
struct SearchRequest {
  enum class View : std::uint8_t {
    kTimeline,   ///< One row an event, in time order.
    kSummary,    ///< One row an indicator.
    kFields,     ///< One row for each field that a search may look in. It needs no indicator.
    kHistogram,  ///< One row for each table and stretch of time that has events.
  };

  /// One that is invalid fails the search.
  std::vector<std::string> values;
  std::optional<ListText> list;
  std::vector<std::string> saved_lists;
  /// Takes what would be invalid as a name or a phrase.
  bool lenient = false;

  /// Each is DATABASE.TABLE, or a TABLE in `logs`, and may have `*`. Empty for all outside `system`.
  std::vector<std::string> tables;
  TimeRange range;
  /// Also looks inside every text column, which no index helps.
  bool deep = false;

  View view = View::kTimeline;
  /// The timeline's first rows.
  std::optional<std::int64_t> limit;
  bool newest_first = false;
  bool whole_events = false;

  std::string workgroup;
  const CancelToken* cancel = nullptr;
};

}  // namespace tarn::query
