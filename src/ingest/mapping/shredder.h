#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "iceberg/leaf_batch.h"
#include "ingest/mapping/column.h"

namespace tarn::ingest {

/// Takes each leaf's number and rows. The batch is valid only during the call.
using LeafSink = std::function<void(int, const iceberg::LeafBatch&)>;

/// Lays columns of values out as Parquet's levels and packed values. A struct is NULL where all of it is.
class Shredder {
 public:
  explicit Shredder(const Column& root);

  void Shred(std::size_t rows, const LeafSink& sink);

 private:
  /// A column's definition levels: how many of it and its ancestors, up to a list, are not NULL in each row.
  struct Node {
    const Column* column;
    std::vector<Node> children;
    bool varies = false;  ///< If not, `present` speaks for every row.
    bool present = false;
    std::vector<std::int16_t> levels;
  };

  /// The list that a leaf is in.
  struct Enclosing {
    const ListStep* list;
    const std::int16_t* levels;
    std::size_t rows;
  };

  static Node Mirror(const Column& column);
  static void FindPresence(Node& node, std::size_t count);
  void Emit(Node& node, const std::int16_t* parent, std::size_t count, const Enclosing* enclosing,
            const LeafSink& sink);
  void EmitLeaf(const Node& node, std::size_t count, const Enclosing* enclosing, const LeafSink& sink);
  void SpreadLevels(const std::int16_t* element_levels, const Enclosing& enclosing);
  void Pack(const Column& leaf, std::size_t count, std::size_t copies, iceberg::LeafBatch& batch);
  template <typename Physical, typename Read>
  void PackAs(Vector values, std::size_t count, std::size_t copies, iceberg::LeafBatch& batch, Read read);

  Node root_;
  int next_leaf_ = 0;
  std::vector<std::int16_t> zeros_;
  std::vector<std::int16_t> definitions_;
  std::vector<std::int16_t> repetitions_;
  PaddedBuffer packed_;
};

}  // namespace tarn::ingest
