#pragma once

#include <set>
#include <utility>

#include "detect/events/field_graph.h"

namespace tarn::detect {

/// Gathers every cell that a RecordReader may look at for some values.
class CellsRead {
 public:
  CellsRead(const FieldGraph& graph, std::set<CellId>& cells) : graph_(graph), cells_(cells) {}

  void Add(CellId cell) {
    if (cell != kNoCell) cells_.insert(cell);
  }
  /// With the members of an object.
  void Add(const Origin& field);
  void Add(const ValueNode& value);
  /// For keywords.
  void AddSearched();

 private:
  enum class Way : std::uint8_t { kForwards, kSurely, kPerhaps };

  void AddOrigin(const Origin& origin);
  void AddHolder(const Holder& holder);
  void AddTraced(const ValueNode& node, bool sure);
  void AddTests(const ValueNode& guard);
  bool IsNew(const void* visited, Way way = Way::kForwards) { return seen_.emplace(visited, way).second; }

  const FieldGraph& graph_;
  std::set<CellId>& cells_;
  std::set<std::pair<const void*, Way>> seen_;
};

}  // namespace tarn::detect
