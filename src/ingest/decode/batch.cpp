#include "ingest/decode/batch.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace tarn::ingest {

void Batch::Clear() {
  for (Column& column : columns_) {
    if (std::exchange(column.used, false)) std::fill_n(column.values.begin(), rows_, kNullValue);
    std::fill_n(column.held.begin(), rows_, 0);
  }
  rows_ = 0;
  leftovers_.clear();
  arena_.Clear();
}

void Batch::Grow() {
  // Not a power of two, or every column's row would fall in one cache set.
  capacity_ = (capacity_ * 2) + 68;
  for (Column& column : columns_) {
    column.values.resize(capacity_);
    column.held.resize(capacity_);
  }
}

void Batch::DropRow() {
  KeepRow();
  Truncate(rows_ - 1);
}

void Batch::Truncate(std::size_t row) {
  for (Column& column : columns_) {
    std::fill_n(column.values.data() + row, rows_ - row, kNullValue);
    std::fill_n(column.held.data() + row, rows_ - row, 0);
  }
  while (!leftovers_.empty() && leftovers_.back().row >= row) leftovers_.pop_back();
  rows_ = row;
}

Vector Batch::Read(Slot slot) const {
  const Column& column = columns_[slot];
  if (!column.used || rows_ == 0) return {};
  const Value* values = column.values.data();
  const Value first = values[0];
  const bool uniform = std::all_of(values + 1, values + rows_, [&](const Value& value) {
    return value.tag == first.tag && SameText(value.text(), first.text());
  });
  return uniform ? Vector::Constant(values) : Vector::PerRow(values);
}

const std::vector<Leftover>& Batch::CollectLeftovers() {
  for (std::size_t index = 1; index < columns_.size(); ++index) {
    const Column& column = columns_[index];
    const FieldTree::Node& field = fields_[static_cast<Slot>(index)];
    if (!column.used || field.inside_whole || std::memchr(column.held.data(), 0, rows_) == nullptr) continue;
    for (std::uint32_t row = 0; row < rows_; ++row) {
      if (static_cast<int>(column.values[row].null()) + column.held[row] == 0) {
        leftovers_.push_back({row, field.parent, field.quoted_name, column.values[row]});
      }
    }
  }
  if (leftovers_.empty()) return leftovers_;

  row_ends_.assign(rows_ + 1, 0);
  for (const Leftover& leftover : leftovers_) ++row_ends_[leftover.row + 1];
  std::partial_sum(row_ends_.begin(), row_ends_.end(), row_ends_.begin());
  sorted_.resize(leftovers_.size());
  for (const Leftover& leftover : leftovers_) sorted_[row_ends_[leftover.row]++] = leftover;

  const auto order = [&](const Leftover& leftover) { return fields_[leftover.parent].order; };
  for (std::size_t row = 0, begin = 0; row < rows_; begin = row_ends_[row++]) {
    const std::span group(sorted_.data() + begin, row_ends_[row] - begin);
    if (!std::ranges::is_sorted(group, {}, order)) std::ranges::stable_sort(group, {}, order);
  }
  return sorted_;
}

}  // namespace tarn::ingest
