#include "detect/correlation/windows.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <unordered_map>

namespace tarn::detect {
namespace {

using Measure = Correlation::Measure;

/// Numbers, kept in two halves that meet at a rank.
class Ranks {
 public:
  void Add(Amount amount) { HalfOf(amount).insert(amount); }
  void Remove(Amount amount) {
    std::multiset<Amount>& half = HalfOf(amount);
    half.erase(half.find(amount));
  }

  /// Between two ranks, it lies in proportion.
  Amount Percentile(double percent) {
    const double rank = static_cast<double>(low_.size() + high_.size() - 1) * percent / 100;
    const std::size_t wanted = static_cast<std::size_t>(rank) + 1;
    while (low_.size() > wanted) high_.insert(low_.extract(std::prev(low_.end())));
    while (low_.size() < wanted) low_.insert(high_.extract(high_.begin()));
    const Amount below = *low_.rbegin();
    if (high_.empty()) return below;
    const double more = static_cast<double>(*high_.begin() - below) * (rank - std::floor(rank));
    return below + static_cast<Amount>(std::round(more));
  }

 private:
  std::multiset<Amount>& HalfOf(Amount amount) {
    return !low_.empty() && amount <= *low_.rbegin() ? low_ : high_;
  }

  std::multiset<Amount> low_;
  std::multiset<Amount> high_;
};

/// For each rule and length, the latest start of a run of rules in their order that ends with that rule.
class Runs {
 public:
  explicit Runs(std::size_t rules) : starts_(rules) {}

  void Add(const Entry& entry) {
    std::vector<Micros>& own = starts_[entry.input];
    own.resize(entry.input + 1, std::numeric_limits<Micros>::min());
    own[0] = entry.ts;
    for (const std::vector<Micros>& earlier : std::span(starts_).first(entry.input)) {
      for (std::size_t i = 0; i < earlier.size(); ++i) own[i + 1] = std::max(own[i + 1], earlier[i]);
    }
  }

  std::int64_t Longest(std::size_t last_rule, Micros since) const {
    return std::ranges::count_if(starts_[last_rule], [&](Micros start) { return start >= since; });
  }

 private:
  std::vector<std::vector<Micros>> starts_;
};

/// The entries of a span of time, which only moves forward.
class Window {
 public:
  Window(const Correlation& correlation, std::span<const Entry> entries)
      : correlation_(correlation),
        entries_(entries),
        by_rule_(correlation.inputs.size()),
        runs_(correlation.inputs.size()) {}

  void EndAt(Micros end) {
    for (; end_ < entries_.size() && entries_[end_].ts <= end; ++end_) Tally(entries_[end_], 1);
    since_ = entries_[end_ - 1].ts - correlation_.span;
    for (; entries_[begin_].ts < since_; ++begin_) Tally(entries_[begin_], -1);
  }

  /// No other window has all of its entries and more.
  bool whole() const {
    return end_ == entries_.size() || entries_[end_].ts > entries_[begin_].ts + correlation_.span;
  }

  bool Matches(const Entry& entry) {
    const auto count = static_cast<std::int64_t>(end_ - begin_);
    switch (correlation_.measure) {
      case Measure::kEvents:
        return correlation_.Holds(count * kOne);
      case Measure::kValues:
        return correlation_.Holds(std::ssize(by_value_) * kOne);
      case Measure::kRules:
        return correlation_.Holds((std::ssize(by_rule_) - std::ranges::count(by_rule_, 0)) * kOne);
      case Measure::kRulesInOrder:
        return correlation_.Holds(LongestRun(entry) * kOne);
      case Measure::kSum:
        return correlation_.Holds(sum_);
      case Measure::kAverage:
        return correlation_.Holds(sum_, count);
      case Measure::kPercentile:
        return correlation_.Holds(ranks_.Percentile(correlation_.percentile));
      case Measure::kShare:
        return correlation_.Holds(kOne * 100 * by_value_.at(entry.value), count);
    }
    return false;
  }

 private:
  void Tally(const Entry& entry, int change) {
    const Measure measure = correlation_.measure;
    sum_ += entry.amount * change;
    by_rule_[entry.input] += change;
    if (measure == Measure::kRulesInOrder && change > 0) runs_.Add(entry);
    if (measure == Measure::kPercentile) change > 0 ? ranks_.Add(entry.amount) : ranks_.Remove(entry.amount);
    if (measure != Measure::kValues && measure != Measure::kShare) return;
    const auto counted = by_value_.try_emplace(entry.value).first;
    counted->second += change;
    if (counted->second == 0) by_value_.erase(counted);
  }

  std::int64_t LongestRun(const Entry& entry) const {
    if (!correlation_.waits()) return runs_.Longest(entry.input, since_);
    std::int64_t longest = 0;
    for (std::size_t i = 0; i < by_rule_.size(); ++i) longest = std::max(longest, runs_.Longest(i, since_));
    return longest;
  }

  const Correlation& correlation_;
  std::span<const Entry> entries_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  Micros since_ = 0;
  Amount sum_ = 0;
  std::vector<std::int64_t> by_rule_;
  std::unordered_map<std::string_view, std::int64_t> by_value_;
  Ranks ranks_;
  Runs runs_;
};

}  // namespace

void JudgeWindows(const Correlation& correlation, std::span<Entry> group, Micros first, Micros last,
                  const std::function<void(Entry&, bool)>& verdict) {
  const auto from = [&](Micros time) { return std::ranges::lower_bound(group, time, {}, &Entry::ts); };
  Window window(correlation, {from(first - correlation.span), group.end()});
  // A rare value may come before the common ones.
  const bool looks_ahead = correlation.measure == Measure::kShare;
  const bool any_window = looks_ahead || !correlation.waits();
  for (Entry& entry : std::span(from(first), from(last + 1))) {
    window.EndAt(entry.ts + (looks_ahead ? correlation.span : 0));
    verdict(entry, (any_window || window.whole()) && window.Matches(entry));
  }
}

}  // namespace tarn::detect
