#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>
#include <vector>

#include "ingest/decode/arena.h"
#include "ingest/decode/value.h"

namespace tarn::detect {

/// How much of a dotted path is the key without its spaces, in any letter case. 0 if it does not start so.
std::size_t UnspacedLength(std::string_view key, std::string_view path);

/// The JSON documents of one event, each parsed once, and looked into as rules name their fields.
class JsonTree {
 public:
  using NodeId = std::uint32_t;
  static constexpr NodeId kNowhere = std::numeric_limits<NodeId>::max();

  /// kLoose is kAlike, and a path may also leave out a key's spaces, as Sigma has rules do. It finds each
  /// of a repeated key's values, and the others only the first.
  enum class Spelling : std::uint8_t { kExact, kAlike, kLoose };

  JsonTree();
  ~JsonTree();
  JsonTree(const JsonTree&) = delete;
  JsonTree& operator=(const JsonTree&) = delete;

  /// Frees every node and text, also in the arena.
  void Clear();
  ingest::Arena& arena() { return arena_; }

  /// kNowhere unless it is an object or an array. The text must be padded, as the arena's are.
  NodeId Add(std::string_view json);
  /// Adds the nodes at a dotted path. A dot parts objects or belongs to a key, and the path goes through each
  /// element of an array and into JSON that a text holds. A key's exact spelling wins over another.
  void Find(NodeId from, std::string_view path, Spelling spelling, std::vector<NodeId>& found);

  ingest::Value ValueOf(NodeId node);
  /// Adds its text, or that of each element. An object's is its JSON, and null has none.
  void AddTexts(NodeId node, std::vector<std::string_view>& texts);
  /// Adds every single value in it, at any depth.
  void AddLeaves(NodeId node, std::vector<std::string_view>& texts);
  /// Those that lead to it from a document's root. None if an array is on the way, or it is not in there.
  std::vector<std::string_view> Keys(NodeId root, NodeId node) const;
  /// Of an array.
  std::vector<NodeId> Elements(NodeId node) const;

 private:
  class Parser;

  struct Node {
    std::string_view name;
    std::string_view json;
    /// Of an object, a bit for how each of its keys starts.
    std::uint64_t starts = 0;
    NodeId end = 0;  ///< After its last member.
    std::uint8_t start = 0;
  };

  void FindMember(NodeId object, std::string_view path, Spelling spelling, std::vector<NodeId>& found);

  ingest::Arena arena_;
  std::vector<Node> nodes_;
  std::vector<NodeId> roots_;
  std::unique_ptr<Parser> parser_;
};

}  // namespace tarn::detect
