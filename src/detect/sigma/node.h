#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "detect/sigma/condition.h"
#include "detect/sigma/regex.h"
#include "query/athena/network.h"

// What a Condition is made of. But for Null and Exists, a test holds if any of the field's texts passes it.
namespace tarn::detect::sigma {

struct Patterns {
  /// As in pattern.h. Their case is folded, unless they are cased.
  std::vector<std::string> alternatives;
  bool cased = false;
};

enum class Relation : std::uint8_t { kEqual, kLess, kAtMost, kGreater, kAtLeast };
enum class TimePart : std::uint8_t { kMinute, kHour, kDay, kWeek, kMonth, kYear };

struct Comparison {
  std::optional<TimePart> part;
  Relation relation = Relation::kEqual;
  long double bound = 0;
};

/// Blocks of addresses.
class Networks {
 public:
  explicit Networks(std::vector<query::athena::Network> blocks);
  bool Contain(std::string_view address) const;

 private:
  /// In order, and none inside another.
  std::vector<query::athena::Network> blocks_;
};

/// Where another field's text must stand in this one's.
struct Reference {
  bool at_start = true;
  bool at_end = true;
  bool cased = false;
};

struct Null {};
struct Exists {};

using Test = std::variant<Patterns, Regex, Comparison, Networks, Reference, Null, Exists>;

struct Node {
  enum class Kind : std::uint8_t { kAll, kAny, kNot, kTest };

  Kind kind = Kind::kTest;
  /// Of kAll: the fields of the other parts are not worth reading unless the first holds.
  bool guarded = false;
  std::vector<Condition> parts;
  std::shared_ptr<const Test> test;
  /// A test's field, and then the one that it refers to.
  std::vector<std::string> fields;
};

Condition Testing(std::vector<std::string> fields, Test test);
Condition Not(Condition part);
/// AllOf, with no part as the guard of the others.
Condition Conjunction(std::vector<Condition> parts);
/// The conditions of which it takes one to meet this one. None of them is itself a choice.
std::vector<Condition> AlternativesOf(const Condition& condition);

}  // namespace tarn::detect::sigma
