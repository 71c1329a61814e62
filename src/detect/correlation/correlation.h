#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "detect/events/sigma_scanner.h"
#include "iceberg/literal.h"

namespace tarn::detect {

/// In millionths, so that a sum is the same in whatever order it is taken.
using Amount = iceberg::Int128;
inline constexpr Amount kOne = 1'000'000;

/// Nothing unless it is a decimal number below 10^24.
std::optional<Amount> ParseAmount(std::string_view text);

struct Correlation;

struct CorrelationInput {
  std::string reference;
  /// What it refers to is one of these.
  SigmaRule rule;
  std::shared_ptr<const Correlation> correlation;
  /// Its own names for the correlation's fields.
  std::map<std::string, std::string> aliases;

  const Rule& named() const;
};

/// A Sigma correlation rule.
struct Correlation {
  enum class Measure : std::uint8_t {
    kEvents,
    kValues,
    kRules,
    kRulesInOrder,
    kSum,
    kAverage,
    kPercentile,
    kShare,  ///< Of an event's value among those of its window, in percent.
  };
  struct Bound {
    Amount limit = 0;
    bool below = false;
    bool at = false;
    bool above = false;
  };

  RulePtr rule;
  Measure measure = Measure::kEvents;
  std::vector<CorrelationInput> inputs;
  std::vector<std::string> group_by;
  std::vector<std::string> measured;
  Micros span = 0;
  std::vector<Bound> bounds;
  double percentile = 50;
  /// As the rule gives it, or 0.
  Micros lateness = 0;

  /// Of the measure `amount` / `divisor`.
  bool Holds(Amount amount, std::int64_t divisor = 1) const;
  /// Whether some count from 1 to `most` holds.
  bool HoldsForACount(std::int64_t most) const;
  /// Whether more events can undo a match, so that only whole windows are judged.
  bool waits() const;
  bool numeric() const;
  bool counts_rules() const;
  /// How far before and after an event those lie that decide whether it matches.
  Micros reach_back() const;
  Micros reach_ahead() const;
  /// How long after its end a window is still open to late events: the longest lateness in its chain.
  Micros patience() const;
};

/// Of the section `correlation`, with its references not yet followed. Throws kInvalidConfig, or
/// kUnsupported if no window can meet its condition.
Correlation ParseCorrelation(const YAML::Node& section);
/// Once its references are followed. Throws kInvalidConfig.
void ReadAliases(const YAML::Node& section, Correlation& correlation);

}  // namespace tarn::detect
