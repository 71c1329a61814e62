#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "detect/rule_set.h"

namespace tarn::detect {

struct RuleBook;

struct SampleCase {
  std::string name;
  /// Each as its log has it.
  std::vector<std::string> events;
  /// Nothing for any number but 0.
  std::optional<std::int64_t> matches;
};

/// A file NAME.test.yml.
struct Samples {
  /// Empty if the events are bare JSON objects with the rule's own fields.
  std::string source;
  /// SQL that makes the lookup tables.
  std::string setup;
  std::vector<SampleCase> cases;
};

/// Throws kInvalidConfig.
Samples ParseSamples(const std::string& text);

/// How often the single-event rules of `file` match the objects. Throws kInvalidConfig if it has other rules.
std::int64_t CountBareMatches(const RuleBook& book, const std::string& file,
                              const std::vector<std::string>& events);

}  // namespace tarn::detect
