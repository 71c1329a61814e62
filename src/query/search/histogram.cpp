#include "query/search/histogram.h"

#include <algorithm>
#include <array>

namespace tarn::query::search {
namespace {

/// In seconds. Each divides the next, so that bars merge whole. Past a day, the width doubles.
constexpr auto kWidths =
    std::to_array<std::int64_t>({1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10800, 21600, 43200, 86400});

Micros BarOf(Micros time, Micros width) { return time - (((time % width) + width) % width); }

}  // namespace

void Histogram::Add(Micros time, std::uint32_t table) {
  ++counts_[{BarOf(time, width_), table}];
  while ((counts_.rbegin()->first.first / width_) - (counts_.begin()->first.first / width_) >= kMostBars)
    Widen();
}

void Histogram::Widen() {
  const auto* next = std::ranges::upper_bound(kWidths, width_ / kMicrosPerSecond);
  width_ = next == kWidths.end() ? 2 * width_ : *next * kMicrosPerSecond;
  for (const auto& [bar, count] : std::exchange(counts_, {}))
    counts_[{BarOf(bar.first, width_), bar.second}] += count;
}

}  // namespace tarn::query::search
