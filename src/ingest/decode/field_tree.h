#pragma once

#include <array>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/decode/value.h"

namespace tarn::ingest {

/// Whether two field names are the same but for letter case and `_` for `-`.
bool SameFieldName(std::string_view a, std::string_view b);

/// The source fields that a mapping reads, as a tree of slots. Slot 0 is the record itself.
class FieldTree {
 public:
  struct Node {
    std::string name;
    std::string quoted_name;  ///< As a JSON key.
    Slot parent = 0;
    std::vector<Slot> children;
    bool whole = false;         ///< A step takes it as one JSON value.
    bool inside_whole = false;  ///< An ancestor is `whole`, and answers for it in `unmapped`.
    int order = 0;              ///< Depth first.
    std::array<Slot, 64> buckets{};
    Slot next_in_bucket = 0;
  };

  /// Dots in a name reach into objects only if `nested`.
  explicit FieldTree(bool nested) : nested_(nested), nodes_(1) {}

  Slot Add(std::string_view name);
  void MarkWhole(Slot slot) { nodes_[slot].whole = true; }
  /// A slot for a piece that a step makes, which no record fills.
  Slot AddDerived();
  /// Call after the last change and before decoding.
  void Freeze();

  /// The child of `parent` of that name, or 0.
  Slot Find(Slot parent, std::string_view name) const {
    for (Slot slot = nodes_[parent].buckets[Bucket(name)]; slot != 0; slot = nodes_[slot].next_in_bucket) {
      const Node& node = nodes_[slot];
      if (node.name.size() != name.size()) continue;
      // Inside free-form objects, another spelling is another key.
      if (node.name == name || (!node.inside_whole && SameFieldName(node.name, name))) return slot;
    }
    return 0;
  }

  const Node& operator[](Slot slot) const { return nodes_[slot]; }
  std::size_t size() const { return nodes_.size(); }
  std::string PathOf(Slot slot) const;

 private:
  /// The low four bits of a letter are the same in either case; '-' and '_' are told apart only later.
  static std::size_t Bucket(std::string_view name) {
    if (name.empty()) return 0;
    const auto bits = [](char c) {
      return c == '_' ? std::size_t{'-' & 15} : static_cast<std::size_t>(c & 15);
    };
    return ((name.size() * 11) + (bits(name.front()) * 5) + bits(name.back())) % 64;
  }

  Slot AddChild(Slot parent, std::string_view name);
  void Number(Slot slot, int& order);

  bool nested_;
  std::vector<Node> nodes_;
};

}  // namespace tarn::ingest
