#include "ingest/mapping/shredder.h"

#include <parquet/types.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace tarn::ingest {
namespace {

using iceberg::TypeId;

/// Repeats the first `size` items until there are `copies` of them.
template <typename Item>
void Repeat(Item* items, std::size_t size, std::size_t copies) {
  for (std::size_t done = size, all = size * copies; done < all; done *= 2) {
    std::copy_n(items, std::min(done, all - done), items + done);
  }
}

}  // namespace

Shredder::Shredder(const Column& root) : root_(Mirror(root)) {}

Shredder::Node Shredder::Mirror(const Column& column) {
  Node node{&column};
  for (const Column& child : column.children) node.children.push_back(Mirror(child));
  return node;
}

void Shredder::Shred(std::size_t rows, const LeafSink& sink) {
  next_leaf_ = 0;
  zeros_.resize(std::max(zeros_.size(), rows));
  for (Node& node : root_.children) {
    FindPresence(node, rows);
    Emit(node, nullptr, rows, nullptr, sink);
  }
}

/// Leaves 0 or 1 in `levels` where presence varies.
void Shredder::FindPresence(Node& node, std::size_t count) {
  node.levels.resize(count);
  std::int16_t* levels = node.levels.data();
  const Column& column = *node.column;
  if (column.type != TypeId::kStruct) {
    const Vector values = column.list != nullptr ? column.list->out : *column.values;
    node.varies = count > 0 && !values.constant();
    node.present = count > 0 && !values.all_null();
    if (!node.varies) return;
    const Value* each = &values[0];
    for (std::size_t row = 0; row < count; ++row) levels[row] = each[row].null() ? 0 : 1;
    return;
  }
  bool always = false;
  node.varies = false;
  for (Node& child : node.children) {
    FindPresence(child, count);
    always = always || (!child.varies && child.present);
    if (!child.varies) continue;
    if (!std::exchange(node.varies, true)) std::fill_n(levels, count, 0);
    const std::int16_t* own = child.levels.data();
    for (std::size_t row = 0; row < count; ++row)
      levels[row] = static_cast<std::int16_t>(levels[row] | own[row]);
  }
  node.varies = node.varies && !always;
  node.present = always;
}

void Shredder::Emit(Node& node, const std::int16_t* parent, std::size_t count, const Enclosing* enclosing,
                    const LeafSink& sink) {
  std::int16_t* levels = node.levels.data();
  if (!node.varies) std::fill_n(levels, count, node.present ? 1 : 0);
  if (parent != nullptr) {
    for (std::size_t row = 0; row < count; ++row)
      levels[row] = static_cast<std::int16_t>(levels[row] + parent[row]);
  }
  if (const ListStep* list = node.column->list) {
    const Enclosing inside{list, levels, count};
    const std::size_t elements = list->out.all_null() ? 0 : list->offsets.back();
    FindPresence(node.children[0], elements);
    Emit(node.children[0], nullptr, elements, &inside, sink);
  } else if (node.column->type == TypeId::kStruct) {
    for (Node& child : node.children) Emit(child, levels, count, enclosing, sink);
  } else {
    EmitLeaf(node, count, enclosing, sink);
  }
}

void Shredder::EmitLeaf(const Node& node, std::size_t count, const Enclosing* enclosing,
                        const LeafSink& sink) {
  iceberg::LeafBatch batch{static_cast<std::int64_t>(count),
                           node.column->required ? nullptr : node.levels.data()};
  std::size_t copies = 1;
  if (enclosing != nullptr && count == 0 && enclosing->list->out.all_null()) {
    batch = {static_cast<std::int64_t>(enclosing->rows), enclosing->levels, zeros_.data()};
  } else if (enclosing != nullptr) {
    SpreadLevels(node.levels.data(), *enclosing);
    batch = {static_cast<std::int64_t>(definitions_.size()), definitions_.data(), repetitions_.data()};
    if (enclosing->list->out.constant()) copies = enclosing->rows;
  }
  Pack(*node.column, count, copies, batch);
  sink(next_leaf_++, batch);
}

void Shredder::SpreadLevels(const std::int16_t* element_levels, const Enclosing& enclosing) {
  const std::vector<std::uint32_t>& offsets = enclosing.list->offsets;
  // A list that is the same in every row is never NULL, so neither is anything above it.
  const bool constant = enclosing.list->out.constant();
  definitions_.clear();
  repetitions_.clear();
  for (std::size_t row = 0; row < (constant ? 1 : enclosing.rows); ++row) {
    if (offsets[row] == offsets[row + 1]) {
      definitions_.push_back(enclosing.levels[row]);
      repetitions_.push_back(0);
    }
    for (std::size_t element = offsets[row]; element < offsets[row + 1]; ++element) {
      definitions_.push_back(static_cast<std::int16_t>(enclosing.levels[row] + 1 + element_levels[element]));
      repetitions_.push_back(element == offsets[row] ? 0 : 1);
    }
  }
  if (!constant) return;
  for (std::vector<std::int16_t>* levels : {&definitions_, &repetitions_}) {
    const std::size_t size = levels->size();
    levels->resize(size * enclosing.rows);
    Repeat(levels->data(), size, enclosing.rows);
  }
}

template <typename Physical, typename Read>
void Shredder::PackAs(Vector values, std::size_t count, std::size_t copies, iceberg::LeafBatch& batch,
                      Read read) {
  if (const std::size_t size = sizeof(Physical) * count * copies; size > packed_.size())
    packed_ = PaddedBuffer(2 * size);
  auto* packed = reinterpret_cast<Physical*>(packed_.data());
  batch.values = packed;
  if (count == 0 || values.all_null()) return;
  if (values.constant()) copies *= std::exchange(count, 1);
  const Value* each = &values[0];
  std::size_t size = 0;
  for (std::size_t row = 0; row < count; ++row) {
    packed[size] = read(each[row]);
    size += each[row].null() ? 0 : 1;
  }
  Repeat(packed, size, copies);
  if (copies > 1) batch.cycle = size;
}

void Shredder::Pack(const Column& leaf, std::size_t count, std::size_t copies, iceberg::LeafBatch& batch) {
  switch (leaf.type) {
    case TypeId::kBoolean:
      return PackAs<bool>(*leaf.values, count, copies, batch,
                          [](const Value& value) { return value.integer != 0; });
    case TypeId::kInt:
      return PackAs<std::int32_t>(*leaf.values, count, copies, batch, [](const Value& value) {
        return static_cast<std::int32_t>(value.integer);
      });
    case TypeId::kDouble:
      return PackAs<double>(*leaf.values, count, copies, batch,
                            [](const Value& value) { return std::bit_cast<double>(value.integer); });
    case TypeId::kString:
      return PackAs<parquet::ByteArray>(*leaf.values, count, copies, batch,
                                        [](const Value& value) { return parquet::ByteArray(value.text()); });
    default:
      return PackAs<std::int64_t>(*leaf.values, count, copies, batch,
                                  [](const Value& value) { return value.integer; });
  }
}

}  // namespace tarn::ingest
