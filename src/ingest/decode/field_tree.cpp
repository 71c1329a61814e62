#include "ingest/decode/field_tree.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "ingest/decode/json_text.h"

namespace tarn::ingest {

bool SameFieldName(std::string_view a, std::string_view b) {
  const auto fold = [](char c) { return c == '_' ? '-' : ToLower(c); };
  return std::ranges::equal(a, b, {}, fold, fold);
}

Slot FieldTree::Add(std::string_view name) {
  Slot slot = 0;
  for (std::size_t dot = 0; nested_ && (dot = name.find('.')) != std::string_view::npos;) {
    slot = AddChild(slot, name.substr(0, dot));
    name.remove_prefix(dot + 1);
  }
  return AddChild(slot, name);
}

Slot FieldTree::AddChild(Slot parent, std::string_view name) {
  for (const Slot child : nodes_[parent].children) {
    if (nested_ ? nodes_[child].name == name : SameFieldName(nodes_[child].name, name)) return child;
  }
  const Slot slot = AddDerived();
  Node& node = nodes_[slot];
  node.name = name;
  AppendJsonString(name, node.quoted_name);
  node.parent = parent;
  node.next_in_bucket = std::exchange(nodes_[parent].buckets[Bucket(name)], slot);
  nodes_[parent].children.push_back(slot);
  return slot;
}

Slot FieldTree::AddDerived() {
  if (nodes_.size() > std::numeric_limits<Slot>::max()) {
    throw Error(ErrorCode::kLimitExceeded, "a source may name at most 65,535 fields");
  }
  nodes_.emplace_back();
  return static_cast<Slot>(nodes_.size() - 1);
}

void FieldTree::Freeze() {
  int order = 0;
  Number(0, order);
}

void FieldTree::Number(Slot slot, int& order) {
  nodes_[slot].order = order++;
  for (const Slot child : nodes_[slot].children) {
    nodes_[child].inside_whole = nodes_[slot].whole || nodes_[slot].inside_whole;
    Number(child, order);
  }
}

std::string FieldTree::PathOf(Slot slot) const {
  const Node& node = nodes_[slot];
  return node.parent == 0 ? node.name : PathOf(node.parent) + "." + node.name;
}

}  // namespace tarn::ingest
