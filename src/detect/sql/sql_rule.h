#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace YAML {  // NOLINT(readability-identifier-naming): the library's own name
class Node;
}

namespace tarn::detect {

/// The relation that a rule's query reads.
inline constexpr const char* kNewEvents = "new_events";

/// What a SQL rule says besides the keys that every rule has.
struct SqlRule {
  /// Which of the query's rows are matches.
  enum class Form : std::uint8_t { kEveryRow, kThreshold, kFirstSeen };
  enum class Measure : std::uint8_t { kRows, kDistinct, kSum };

  /// Each is a name, or a database and a name.
  std::vector<std::vector<std::string>> tables;
  Micros every = 60 * kMicrosPerSecond;
  std::string sql;

  Form form = Form::kEveryRow;
  std::vector<std::string> by;
  std::optional<Micros> within;

  Measure measure = Measure::kRows;
  /// The column whose distinct values or sum count.
  std::string measured;
  std::int64_t at_least = 1;

  std::optional<Micros> learn;
};

/// Throws kInvalidConfig. It does not look into the query.
SqlRule ParseSqlRule(const YAML::Node& document);

}  // namespace tarn::detect
