#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "base/time.h"

namespace tarn::query::search {

/// Counts events by table in bars of one width, which is the narrowest round one that spans them in at most
/// kMostBars. The result does not depend on the order of the events.
class Histogram {
 public:
  static constexpr std::int64_t kMostBars = 120;
  /// A bar's start, and a table.
  using Counts = std::map<std::pair<Micros, std::uint32_t>, std::int64_t>;

  void Add(Micros time, std::uint32_t table);

  Micros width() const { return width_; }
  const Counts& counts() const { return counts_; }

 private:
  void Widen();

  Micros width_ = kMicrosPerSecond;
  Counts counts_;
};

}  // namespace tarn::query::search
