#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "detect/match.h"
#include "policy/alert_reads.h"

namespace tarn::detect {

/// The matches of one version of a rule that read the same fields, and that the same suppression or none
/// covers. No alert or limit spans two, so hidden cells cannot shape an alert that shows.
struct Stream {
  static constexpr std::size_t kIdDigits = 16;

  std::string id;
  RulePtr rule;
  policy::Reads reads;
  std::string reads_name;
  std::vector<std::string> tables;
  std::string suppression;
  /// Of its row in system.alert_rules, which the suppression has no part in.
  std::string rule_uid;
};

/// A series is a stream's id and then a hash of a dedup key. At any time it has one alert at most.
inline constexpr std::size_t kSeriesDigits = 40;

/// Each once.
std::vector<TableUsePtr> UsesOf(const Match& match);
Stream StreamOf(const Match& match, const std::string& suppression);
std::string SeriesOf(const Stream& stream, const Event& event);

/// Its row of system.alert_events, without `alert_id`, as JSON.
std::string MatchRow(const Stream& stream, const std::string& series, const Match& match);

/// What an alert takes from the row of its first match.
struct Heading {
  std::string title;
  std::string key;  ///< A JSON object.
};

Heading HeadingOf(const Rule& rule, const std::string& match_row);

}  // namespace tarn::detect
