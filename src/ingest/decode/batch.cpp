#include "ingest/decode/batch.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "ingest/decode/json_text.h"

namespace tarn::ingest {

void Batch::Clear() {
  for (Column& column : columns_) {
    if (std::exchange(column.used, false)) std::fill_n(column.values, rows_, kNullValue);
    std::fill_n(column.held, rows_, 0);
    column.spellings.clear();
  }
  rows_ = 0;
  ++turn_;
  detours_.clear();
  leftovers_.clear();
  arena_.Clear();
}

void Batch::Grow() {
  // Not a power of two, or every column's row would fall in one cache set.
  capacity_ = (capacity_ * 2) + 68;
  std::vector<Value> values((capacity_ * columns_.size()) + kRowsAhead);
  std::vector<std::uint8_t> held(values.size());
  for (std::size_t start = 0; Column& column : columns_) {
    column.values = std::copy_backward(column.values, column.values + rows_, &values[start + rows_]);
    column.held = std::copy_backward(column.held, column.held + rows_, &held[start + rows_]);
    start += capacity_;
  }
  values_ = std::move(values);
  held_ = std::move(held);
}

Place Batch::AddDetour(Place parent, std::string_view quoted_name) {
  detours_.push_back({rows_, {parent, quoted_name}, {}});
  return kFirstDetour + static_cast<Place>(detours_.size() - 1);
}

void Batch::Respell(Slot slot, Place place, std::string_view quoted_name) {
  std::vector<Spelling>& spellings = columns_[slot].spellings;
  if (spellings.size() != rows_) spellings.resize(rows_);
  spellings.push_back({place, quoted_name});
}

void Batch::Displace(Slot slot) {
  Column& column = columns_[slot];
  if (std::exchange(column.held[rows_], 0) == 0) LeaveSlot(slot, rows_);
  column.values[rows_] = kNullValue;
  column.set_in_turn = 0;
  column.spellings.resize(std::min(column.spellings.size(), rows_));
}

void Batch::LeaveSlot(Slot slot, std::size_t row) {
  const Column& column = columns_[slot];
  const FieldTree::Node& field = fields_[slot];
  if (row < column.spellings.size() && !column.spellings[row].quoted_name.empty()) {
    Leave(row, column.spellings[row], column.values[row]);
  } else if (!field.inside_whole) {
    Leave(row, {field.parent, field.quoted_name}, column.values[row]);
  }
}

void Batch::Leave(std::size_t row, Spelling spelling, Value value) {
  if (IsSlot(spelling.place)) {
    leftovers_.push_back(
        {static_cast<std::uint32_t>(row), static_cast<Slot>(spelling.place), spelling.quoted_name, value});
    return;
  }
  std::string& members = detours_[spelling.place - kFirstDetour].members;
  members += members.empty() ? '{' : ',';
  (members += spelling.quoted_name) += ':';
  if (value.kind() == Kind::kText) {
    AppendJsonString(value.text(), members);
  } else {
    members += value.text();
  }
}

std::vector<Batch::UnknownObject> Batch::UnknownObjects() {
  std::vector<UnknownObject> objects;
  for (Detour& detour : detours_) {
    const Place place = detour.spelling.place;
    UnknownObject object =
        IsSlot(place) ? UnknownObject{static_cast<Slot>(place)} : objects[place - kFirstDetour];
    object.quoted_path.push_back(detour.spelling.quoted_name);
    object.members = &detour.members;
    objects.push_back(std::move(object));
  }
  return objects;
}

/// Inner objects were added after outer ones.
void Batch::CloseDetours() {
  for (; !detours_.empty(); detours_.pop_back()) {
    Detour& detour = detours_.back();
    if (!detour.members.empty())
      Leave(detour.row, detour.spelling, Value::Of(arena_.Copy(detour.members += '}'), 0, Kind::kJson));
  }
}

void Batch::DropRow() {
  KeepRow();
  Truncate(rows_ - 1);
}

void Batch::Truncate(std::size_t row) {
  for (Column& column : columns_) {
    std::fill_n(column.held + row, rows_ - row, 0);
    if (!column.used) continue;
    std::fill_n(column.values + row, rows_ - row, kNullValue);
    column.spellings.resize(std::min(column.spellings.size(), row));
  }
  while (!detours_.empty() && detours_.back().row >= row) detours_.pop_back();
  while (!leftovers_.empty() && leftovers_.back().row >= row) leftovers_.pop_back();
  rows_ = row;
  ++turn_;
}

Vector Batch::Read(Slot slot) const {
  const Column& column = columns_[slot];
  if (!column.used || rows_ == 0) return {};
  const Value* values = column.values;
  const Value first = values[0];
  const bool uniform = std::all_of(values + 1, values + rows_, [&](const Value& value) {
    return value.tag == first.tag && SameText(value.text(), first.text());
  });
  return uniform ? Vector::Constant(values) : Vector::PerRow(values);
}

const std::vector<Leftover>& Batch::CollectLeftovers() {
  for (std::size_t index = 1; index < columns_.size(); ++index) {
    const Column& column = columns_[index];
    const auto slot = static_cast<Slot>(index);
    if (!column.used || (fields_[slot].inside_whole && column.spellings.empty()) ||
        std::memchr(column.held, 0, rows_) == nullptr)
      continue;
    for (std::size_t row = 0; row < rows_; ++row) {
      if (static_cast<int>(column.values[row].null()) + column.held[row] == 0) LeaveSlot(slot, row);
    }
  }
  CloseDetours();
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
