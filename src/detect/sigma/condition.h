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

// These two throw kInvalidConfig, or kUnsupported for a placeholder that has no values.

/// Of a rule's `detection`, or of a filter's `filter`, whose key `rules` it passes over.
Condition ParseDetection(const YAML::Node& detection,
                         const std::map<std::string, std::vector<std::string>>& placeholders);
/// Of one search: a map of fields, a list of such maps, or a list of keywords.
Condition ParseSearch(const YAML::Node& search);

Condition AllOf(std::vector<Condition> parts);
Condition AnyOf(std::vector<Condition> parts);
Condition Renamed(const Condition& condition, const std::function<std::string(const std::string&)>& rename);

/// kKeywords among them, if it has keywords.
std::set<std::string> FieldsOf(const Condition& condition);
/// False if no event can meet it that lacks these fields.
bool CanHoldWithout(const Condition& condition, const std::set<std::string>& absent);

}  // namespace tarn::detect::sigma
