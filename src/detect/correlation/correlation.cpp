#include "detect/correlation/correlation.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/duration.h"
#include "base/text.h"
#include "detect/rules/documents.h"

namespace tarn::detect {
namespace {

using Measure = Correlation::Measure;

constexpr Micros kDefaultLateness = kMicrosPerHour / 4;
constexpr std::size_t kMostFields = 100;

Measure ReadMeasure(const std::string& type) {
  static const std::map<std::string, Measure> kMeasures = {
      {"event_count", Measure::kEvents},      {"value_count", Measure::kValues},
      {"temporal", Measure::kRules},          {"temporal_ordered", Measure::kRulesInOrder},
      {"value_sum", Measure::kSum},           {"value_avg", Measure::kAverage},
      {"value_median", Measure::kPercentile}, {"value_percentile", Measure::kShare}};
  if (const auto measure = kMeasures.find(ToLower(type)); measure != kMeasures.end()) return measure->second;
  throw Mistake(
      "`type` must be event_count, value_count, temporal, temporal_ordered, value_sum, value_avg, "
      "value_median or value_percentile");
}

Micros ReadSpan(const YAML::Node& section, const std::string& key) {
  const std::string text = TextOf(section, key);
  // To pySigma, M is a month.
  const auto span = text.ends_with('M') ? std::nullopt : ParseDuration(text);
  if (!span) throw Mistake(fmt::format("`{}` must be a time such as 30s, 10m, 1h or 7d", key));
  return span->count() * kMicrosPerMilli;
}

Amount ReadAmount(const YAML::Node& condition, const std::string& key) {
  const std::optional<Amount> amount = ParseAmount(TextOf(condition, key));
  if (!amount) throw Mistake(fmt::format("`{}` must be a number", key));
  return *amount;
}

void ReadCondition(const YAML::Node& condition, Correlation& correlation) {
  RefuseOtherKeys(condition, "`condition`", {"gt", "gte", "lt", "lte", "eq", "neq", "field", "percentile"});
  const std::map<std::string, Correlation::Bound> operators = {
      {"gt", {.above = true}}, {"gte", {.at = true, .above = true}},
      {"lt", {.below = true}}, {"lte", {.below = true, .at = true}},
      {"eq", {.at = true}},    {"neq", {.below = true, .above = true}}};
  for (const auto& [key, bound] : operators) {
    if (condition[key]) correlation.bounds.emplace_back(bound).limit = ReadAmount(condition, key);
  }
  if (correlation.bounds.empty()) throw Mistake("`condition` needs gt, gte, lt, lte, eq or neq");
  correlation.measured = TextsOf(condition, "field");
  if (!condition["percentile"]) return;
  const Amount percentile = ReadAmount(condition, "percentile");
  if (correlation.measure != Measure::kShare || percentile < 0 || percentile > 100 * kOne)
    throw Mistake("`percentile` is for value_percentile, and from 0 to 100");
  correlation.measure = Measure::kPercentile;
  correlation.percentile = static_cast<double>(percentile) / kOne;
}

void CheckMeasured(const Correlation& correlation) {
  const bool any = correlation.measure == Measure::kValues || correlation.measure == Measure::kShare;
  const std::size_t count = correlation.measured.size();
  if (any && count == 0) throw Mistake("`condition` needs a `field`");
  if (correlation.numeric() && count != 1) throw Mistake("`condition` needs one `field`");
  if (!any && !correlation.numeric() && count > 0)
    throw Mistake("this type of correlation takes no `field`", "value_count counts a field's values");
  if (count + correlation.group_by.size() > kMostFields)
    throw Mistake(fmt::format("`group-by` and `field` name more than {} fields", kMostFields));
}

void RequireAttainable(const Correlation& correlation) {
  const auto refuse = [](const char* hint) {
    return Error(ErrorCode::kUnsupported, "no window can meet its `condition`", Hint{hint});
  };
  if (correlation.counts_rules()) {
    if (!correlation.HoldsForACount(std::ssize(correlation.inputs)))
      throw refuse("it counts how many of its rules have an event");
  } else if (correlation.measure == Measure::kEvents || correlation.measure == Measure::kValues) {
    if (!correlation.HoldsForACount(std::numeric_limits<std::int64_t>::max()))
      throw refuse("a window has at least one event; detect.silence in tarn.yml notices a source with none");
  } else if (std::ranges::none_of(correlation.bounds, [&](const Correlation::Bound& bound) {
               return std::ranges::any_of(std::array{-1, 0, 1},
                                          [&](int step) { return correlation.Holds(bound.limit + step); });
             })) {
    throw refuse("all of its bounds must hold together");
  }
}

Micros LongestLateness(const Correlation& correlation) {
  Micros longest = correlation.lateness;
  for (const CorrelationInput& input : correlation.inputs) {
    if (input.correlation) longest = std::max(longest, LongestLateness(*input.correlation));
  }
  return longest;
}

Micros Furthest(const Correlation& correlation, Micros (Correlation::*reach)() const) {
  Micros furthest = 0;
  for (const CorrelationInput& input : correlation.inputs) {
    if (input.correlation) furthest = std::max(furthest, std::invoke(reach, *input.correlation));
  }
  return furthest;
}

}  // namespace

std::optional<Amount> ParseAmount(std::string_view text) {
  const char* const end = text.data() + text.size();
  std::int64_t whole = 0;
  if (const auto read = std::from_chars(text.data(), end, whole); read.ec == std::errc() && read.ptr == end)
    return whole * kOne;
  double number = 0;
  const auto read = std::from_chars(text.data(), end, number);
  if (read.ec != std::errc() || read.ptr != end || !(std::abs(number) < 1e24)) return std::nullopt;
  return static_cast<Amount>(std::round(number * kOne));
}

bool Correlation::Holds(Amount amount, std::int64_t divisor) const {
  return std::ranges::all_of(bounds, [&](const Bound& bound) {
    const Amount limit = bound.limit * divisor;
    if (amount == limit) return bound.at;
    return amount < limit ? bound.below : bound.above;
  });
}

bool Correlation::HoldsForACount(std::int64_t most) const {
  // The least such count is 1, or next to a limit.
  const auto holds = [&](Amount count) { return count >= 1 && count <= most && Holds(count * kOne); };
  return holds(1) || std::ranges::any_of(bounds, [&](const Bound& bound) {
           return holds(bound.limit / kOne) || holds((bound.limit / kOne) + 1);
         });
}

bool Correlation::counts_rules() const {
  return measure == Measure::kRules || measure == Measure::kRulesInOrder;
}

bool Correlation::waits() const {
  return measure > Measure::kSum ||
         std::ranges::any_of(bounds, [](const Bound& b) { return b.below || !b.above; });
}

bool Correlation::numeric() const { return measure >= Measure::kSum && measure != Measure::kShare; }

Micros Correlation::reach_back() const { return span + Furthest(*this, &Correlation::reach_back); }

Micros Correlation::reach_ahead() const {
  return (waits() ? span : 0) + Furthest(*this, &Correlation::reach_ahead);
}

Micros Correlation::patience() const {
  const Micros given = LongestLateness(*this);
  return given > 0 ? given : kDefaultLateness;
}

const Rule& CorrelationInput::named() const { return *(correlation ? correlation->rule : rule.rule); }

Correlation ParseCorrelation(const YAML::Node& section) {
  RefuseOtherKeys(section, "`correlation`",
                  {"type", "rules", "group-by", "timespan", "condition", "aliases", "generate", "lateness"});
  Correlation correlation{.measure = ReadMeasure(TextOf(section, "type")),
                          .group_by = TextsOf(section, "group-by"),
                          .span = ReadSpan(section, "timespan"),
                          .lateness = section["lateness"] ? ReadSpan(section, "lateness") : 0};
  for (std::string& reference : TextsOf(section, "rules"))
    correlation.inputs.push_back({std::move(reference)});
  if (correlation.inputs.empty()) throw Mistake("`correlation` needs `rules`");
  if (section["condition"]) {
    ReadCondition(section["condition"], correlation);
  } else if (correlation.counts_rules()) {
    correlation.bounds = {{.limit = std::ssize(correlation.inputs) * kOne, .at = true, .above = true}};
  } else {
    throw Mistake("`correlation` needs a `condition`, such as {gte: 10}");
  }
  CheckMeasured(correlation);
  RequireAttainable(correlation);
  return correlation;
}

void ReadAliases(const YAML::Node& section, Correlation& correlation) {
  if (!section["aliases"]) return;
  const auto require_map = [](const YAML::Node& node) {
    if (!node.IsMap()) throw Mistake("`aliases` must give, for each alias, a map from rules to their fields");
  };
  require_map(section["aliases"]);
  for (const auto& alias : section["aliases"]) {
    require_map(alias.second);
    for (const auto& entry : alias.second) {
      const std::string& reference = entry.first.Scalar();
      const auto input = std::ranges::find_if(correlation.inputs, [&](const CorrelationInput& each) {
        return !reference.empty() && (each.named().id == reference || each.named().name == reference);
      });
      if (input == correlation.inputs.end())
        throw Mistake(fmt::format("`aliases` names {:?}, which is not among its `rules`", reference));
      if (entry.second.Scalar().empty())
        throw Mistake(fmt::format("`aliases` must give {:?} one field", reference));
      input->aliases[alias.first.Scalar()] = entry.second.Scalar();
    }
  }
}

}  // namespace tarn::detect
