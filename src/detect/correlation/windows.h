#pragma once

#include <span>
#include <string>

#include "detect/correlation/correlation.h"

namespace tarn::detect {

struct Sighting;

/// An event in one group of one correlation.
struct Entry {
  Micros ts = 0;
  std::uint32_t input = 0;
  bool matched = false;
  std::size_t serial = 0;  ///< Its sighting's, by which it is found among those of its time.
  const Sighting* sighting = nullptr;
  std::string value;
  Amount amount = 0;

  bool operator<(const Entry& other) const {
    return std::tie(ts, input, serial) < std::tie(other.ts, other.input, other.serial);
  }
};

/// Slides a window over a group's sorted entries, and says of each from the time `first` to `last` whether it
/// matches. Events of one time are in or out of a window together, so their order of arrival does not matter.
void JudgeWindows(const Correlation& correlation, std::span<Entry> group, Micros first, Micros last,
                  const std::function<void(Entry& entry, bool matches)>& verdict);

}  // namespace tarn::detect
