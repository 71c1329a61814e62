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
  /// How long after its end a window is still open to late events.
  Micros lateness = 0;

  /// Of the measure `amount` / `divisor`.
  bool Holds(Amount amount, std::int64_t divisor = 1) const;
  /// Whether more events can undo a match, so that only whole windows are judged.
  bool waits() const;
  bool numeric() const;
  /// How far before and after an event those lie that decide whether it matches.
  Micros reach_back() const;
  Micros reach_ahead() const;
};

/// Of the section `correlation`, with its references not yet followed. Throws kInvalidConfig.
Correlation ParseCorrelation(const YAML::Node& section);
std::map<std::string, std::string> AliasesOf(const YAML::Node& section, const Rule& input);

}  // namespace tarn::detect
