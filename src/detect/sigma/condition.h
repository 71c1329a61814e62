#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace YAML {  // NOLINT(readability-identifier-naming): the library's own name
class Node;
}

namespace tarn::detect::sigma {

struct Node;
/// True or false of one event. Immutable, and equal pointers are evaluated once.
using Condition = std::shared_ptr<const Node>;

/// The field that stands for every value of an event.
inline constexpr const char* kKeywords = "";

// These three throw kInvalidConfig, or kUnsupported for a placeholder that has no values.

/// Of a rule's `detection`.
Condition ParseDetection(const YAML::Node& detection,
                         const std::map<std::string, std::vector<std::string>>& placeholders);
/// Of a filter's `filter`, whose key `rules` it passes over.
Condition ParseFilter(const YAML::Node& filter,
                      const std::map<std::string, std::vector<std::string>>& placeholders);
/// Of one search: a map of fields, a list of such maps, or a list of keywords.
Condition ParseSearch(const YAML::Node& search);

/// The first part guards the others. Where that is the whole of a condition, or of a part of its AnyOf, a
/// Matcher reads their fields only of events that meet the guard, and runs all with one guard together.
Condition AllOf(std::vector<Condition> parts);
Condition AnyOf(std::vector<Condition> parts);
Condition Renamed(const Condition& condition, const std::function<std::string(const std::string&)>& rename);

/// kKeywords among them, if it has keywords.
std::set<std::string> FieldsOf(const Condition& condition);
/// False if no event can meet it that lacks these fields.
bool CanHoldWithout(const Condition& condition, const std::set<std::string>& absent);

}  // namespace tarn::detect::sigma
