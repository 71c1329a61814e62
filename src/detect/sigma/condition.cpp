#include "detect/sigma/condition.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "detect/sigma/node.h"

namespace tarn::detect::sigma {
namespace {

Condition Joined(Node::Kind kind, std::vector<Condition> parts, bool guarded = false) {
  if (parts.size() == 1) return parts.front();
  return std::make_shared<const Node>(Node{.kind = kind, .guarded = guarded, .parts = std::move(parts)});
}

/// What `combine` makes of a node and of the results for its parts. It sees a shared node once.
template <typename Result, typename Combine>
Result Reduce(const Node& node, std::unordered_map<const Node*, Result>& known, const Combine& combine) {
  if (const auto found = known.find(&node); found != known.end()) return found->second;
  std::vector<Result> parts;
  parts.reserve(node.parts.size());
  for (const Condition& part : node.parts) parts.push_back(Reduce(*part, known, combine));
  return known[&node] = combine(node, std::move(parts));
}

/// Visits each node once, and goes on to its parts if `visit` says so.
void Walk(const Condition& root, const std::function<bool(const Condition&)>& visit) {
  std::unordered_set<const Node*> seen;
  for (std::vector<const Condition*> waiting{&root}; !waiting.empty();) {
    const Condition& next = *waiting.back();
    waiting.pop_back();
    if (!seen.insert(next.get()).second || !visit(next)) continue;
    for (const Condition& part : next->parts) waiting.push_back(&part);
  }
}

enum class Outcome : std::uint8_t { kNever, kMaybe, kAlways };

}  // namespace

Condition Testing(std::vector<std::string> fields, Test test) {
  return std::make_shared<const Node>(
      Node{.test = std::make_shared<const Test>(std::move(test)), .fields = std::move(fields)});
}

Condition Not(Condition part) {
  return std::make_shared<const Node>(Node{.kind = Node::Kind::kNot, .parts = {std::move(part)}});
}

Condition Conjunction(std::vector<Condition> parts) { return Joined(Node::Kind::kAll, std::move(parts)); }

Condition AllOf(std::vector<Condition> parts) {
  const bool guarded = !parts.empty();
  return Joined(Node::Kind::kAll, std::move(parts), guarded);
}

Condition AnyOf(std::vector<Condition> parts) { return Joined(Node::Kind::kAny, std::move(parts)); }

std::vector<Condition> AlternativesOf(const Condition& condition) {
  std::vector<Condition> alternatives;
  Walk(condition, [&](const Condition& node) {
    if (node->kind != Node::Kind::kAny) alternatives.push_back(node);
    return node->kind == Node::Kind::kAny;
  });
  return alternatives;
}

Condition Renamed(const Condition& condition, const std::function<std::string(const std::string&)>& rename) {
  std::unordered_map<const Node*, Condition> known;
  return Reduce(*condition, known, [&](const Node& node, std::vector<Condition> parts) {
    Node copy{.kind = node.kind, .guarded = node.guarded, .parts = std::move(parts), .test = node.test};
    for (const std::string& field : node.fields) copy.fields.push_back(rename(field));
    return std::make_shared<const Node>(std::move(copy));
  });
}

std::set<std::string> FieldsOf(const Condition& condition) {
  std::set<std::string> fields;
  Walk(condition, [&](const Condition& node) {
    fields.insert(node->fields.begin(), node->fields.end());
    return true;
  });
  return fields;
}

bool CanHoldWithout(const Condition& condition, const std::set<std::string>& absent) {
  const auto combine = [&](const Node& node, std::vector<Outcome> parts) {
    switch (node.kind) {
      case Node::Kind::kAll:
        return parts.empty() ? Outcome::kAlways : std::ranges::min(parts);
      case Node::Kind::kAny:
        return parts.empty() ? Outcome::kNever : std::ranges::max(parts);
      case Node::Kind::kNot:
        if (parts.front() == Outcome::kMaybe) return Outcome::kMaybe;
        return parts.front() == Outcome::kNever ? Outcome::kAlways : Outcome::kNever;
      case Node::Kind::kTest:
        break;
    }
    if (std::ranges::none_of(node.fields, [&](const std::string& field) { return absent.contains(field); })) {
      return Outcome::kMaybe;
    }
    return std::holds_alternative<Null>(*node.test) ? Outcome::kAlways : Outcome::kNever;
  };
  std::unordered_map<const Node*, Outcome> known;
  return Reduce(*condition, known, combine) != Outcome::kNever;
}

}  // namespace tarn::detect::sigma
