#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "detect/sigma/node.h"

namespace tarn::detect::sigma {

/// Conditions, compiled into steps over one array of bits that is set anew for each event.
///
/// Finding a literal in a field sets the bit of each atom that it satisfies. It also sets bits for needs: a
/// need is a set of atoms of which a branch cannot hold without one. Only branches that have all their needs
/// are evaluated, and they are found 64 at a time.
struct Program {
  static constexpr std::size_t kNeeds = 4;
  static constexpr std::uint32_t kNoBit = ~std::uint32_t{0};

  struct Step {
    enum class Kind : std::uint8_t { kAll, kAny, kNot, kAtom, kCheck };

    Kind kind = Kind::kAll;
    /// The start of its `parts`, an atom's place in `fields`, or the place in `checks`.
    std::uint32_t place = 0;
    std::uint32_t part_count = 0;
    /// An atom's own. Of another step with several users, one that says it is known, and then its value.
    std::uint32_t bit = kNoBit;
  };

  struct Check {
    std::shared_ptr<const Test> test;
    /// Places in the matcher's fields.
    std::vector<std::uint32_t> fields;
    /// Of Patterns, the one to check, and its expression once that has been needed.
    std::string_view pattern;
    std::optional<Regex> regex;
  };

  struct Bits {
    std::uint32_t word = 0;
    std::uint64_t mask = 0;
  };

  /// One in which literals are sought.
  struct Field {
    std::uint32_t place = 0;  ///< In the matcher's fields.
    std::uint32_t searched_bit = 0;
    std::vector<std::string> literals;
    /// Literal `i` sets those from `first_effect[i]` to `first_effect[i + 1]`.
    std::vector<Bits> effects;
    std::vector<std::uint32_t> first_effect;
  };

  /// One way to meet a condition. Those of a condition follow one another.
  struct Branch {
    std::uint32_t condition = 0;
    std::uint32_t step = 0;
  };

  std::vector<Step> steps;
  std::vector<std::uint32_t> parts;
  std::vector<Check> checks;
  std::vector<Field> fields;
  /// The fields that needs are about, which are searched for every event.
  std::vector<std::uint32_t> leading_fields;
  std::vector<Branch> branches;
  /// They start with kNeeds words for each 64 branches, in which the needs that a branch lacks are set.
  std::vector<std::uint64_t> initial_bits;
};

/// `fields` is in order, and has all that the conditions test.
Program Compile(const std::vector<Condition>& conditions, const std::vector<std::string>& fields);

}  // namespace tarn::detect::sigma
