#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <vector>

#include "detect/correlation/correlation.h"

namespace tarn::detect {

/// An event that met one of the single-event rules under a correlation.
struct Sighting {
  std::size_t rule = 0;
  Event event;
  std::size_t serial = 0;
};

/// Keeps a correlation's matches up to date as events are added, in any order. The matches depend only on
/// which events it has.
class Correlator {
 public:
  /// It would take more than its memory. Only Clear() may follow.
  struct Overflow : std::exception {};

  /// `correlation` must outlive it.
  Correlator(const Correlation& correlation, std::size_t most_bytes);
  ~Correlator();
  Correlator(const Correlator&) = delete;
  Correlator& operator=(const Correlator&) = delete;

  /// Those whose events it wants, with the fields that it needs of them.
  const std::vector<SigmaRule>& rules() const { return rules_; }
  std::size_t size() const { return sightings_.size(); }

  /// Makes room for an event that is to be added. Throws Overflow.
  Sighting Admit(std::size_t rule, Event event);
  void Add(Sighting sighting);
  /// Takes in what was added since the last call, and returns the events that have come to match.
  std::vector<const Sighting*> Settle();
  std::vector<const Sighting*> Matching(Micros since, Micros until) const;
  Match Describe(const Sighting& sighting) const;
  void Clear();

 private:
  class Stage;

  std::vector<SigmaRule> rules_;
  std::unique_ptr<Stage> top_;
  std::deque<Sighting> sightings_;
  std::size_t settled_ = 0;
  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
};

}  // namespace tarn::detect
