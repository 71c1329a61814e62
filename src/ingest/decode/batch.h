#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/decode/arena.h"
#include "ingest/decode/field_tree.h"
#include "ingest/decode/value.h"

namespace tarn::ingest {

/// A field of a record that no column holds.
struct Leftover {
  std::uint32_t row;
  Slot parent;
  std::string_view quoted_name;
  Value value;
};

/// An object of `unmapped`: a slot, or one that a record has under a key that is not in the tree.
using Place = std::uint32_t;

/// Decoded records, field by field. Values point into the records' own bytes, which must outlive the batch.
class Batch {
 public:
  explicit Batch(const FieldTree& fields) : fields_(fields), columns_(fields.size()) {}
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  const FieldTree& fields() const { return fields_; }
  std::size_t rows() const { return rows_; }
  Arena& arena() { return arena_; }
  void Clear();

  // A decoder fills one row, then keeps or drops it.
  void BeginRow() {
    if (rows_ == capacity_) Grow();
  }
  bool IsSet(Slot slot) const { return columns_[slot].set_in_turn == turn_; }
  /// `value` is not null.
  void Set(Slot slot, Value value) {
    Column& column = columns_[slot];
    column.values[rows_] = value;
    // Columns are more than the processor follows by itself.
    __builtin_prefetch(column.values + rows_ + kRowsAhead, 1);
    column.set_in_turn = turn_;
    column.used = true;
  }
  /// For an object whose fields answer for themselves.
  void SetHeld(Slot slot, Value value) {
    Set(slot, value);
    Hold(slot, rows_);
  }
  void AddUnknown(Slot parent, std::string_view quoted_name, Value value) {
    leftovers_.push_back({static_cast<std::uint32_t>(rows_), parent, quoted_name, value});
  }
  /// Adds a JSON field to the last unknown one, if it follows that directly in the same object.
  bool ExtendUnknown(Slot parent, std::string_view quoted_name, std::string_view json) {
    if (leftovers_.empty() || leftovers_.back().row != rows_ || leftovers_.back().parent != parent)
      return false;
    Value& last = leftovers_.back().value;
    if (last.kind() != Kind::kJson || last.text().end() + 1 != quoted_name.begin() ||
        *last.text().end() != ',')
      return false;
    last = Value::Of({last.text().begin(), json.end()}, 0, Kind::kJson);
    return true;
  }

  // So that `unmapped` has the record's own shape where that is not the tree's.
  static bool IsSlot(Place place) { return place < kFirstDetour; }
  Place AddDetour(Place parent, std::string_view quoted_name);
  void AddUnknownAt(Place place, std::string_view quoted_name, Value value) {
    Leave(rows_, {place, quoted_name}, value);
  }
  /// The key under which the slot's value goes to `unmapped` if no column holds it.
  void Respell(Slot slot, Place place, std::string_view quoted_name);
  /// Empties a slot. Its value goes to `unmapped`.
  void Displace(Slot slot);

  void SetOriginal(std::string_view record) {
    if (originals_.size() <= rows_) originals_.resize(capacity_);
    originals_[rows_] = record;
  }
  void KeepRow() {
    ++rows_;
    ++turn_;
  }
  void DropRow();
  /// Drops the kept rows from `row` on.
  void Truncate(std::size_t row);

  /// Constant where every row has the same value, which spares the steps their loops.
  Vector Read(Slot slot) const;
  Value At(Slot slot, std::size_t row) const { return columns_[slot].values[row]; }
  std::string_view Original(std::size_t row) const { return originals_[row]; }

  // For changing what was decoded, before any column has taken it.
  struct UnknownObject {
    Slot parent;
    std::vector<std::string_view> quoted_path;
    std::string* members;  ///< JSON without its closing brace, or empty.
  };
  void Replace(Slot slot, std::size_t row, Value value) { columns_[slot].values[row] = value; }
  std::vector<Leftover>& unknown() { return leftovers_; }
  /// The unknown fields that are in detours.
  std::vector<UnknownObject> UnknownObjects();

  /// Notes that a column stores all of this slot's value. Holding slot 0 means nothing.
  void Hold(Slot slot, std::size_t row) { columns_[slot].held[row] = 1; }
  void HoldEveryRow(Slot slot) { std::fill_n(columns_[slot].held, rows_, 1); }
  bool IsHeld(Slot slot, std::size_t row) const { return columns_[slot].held[row] != 0; }

  /// Once every column has taken its values: the unknown and unheld fields, by row, parents in tree order.
  const std::vector<Leftover>& CollectLeftovers();

 private:
  static constexpr Place kFirstDetour = 0x10000;
  static constexpr std::size_t kRowsAhead = 8;

  struct Spelling {
    Place place = 0;
    std::string_view quoted_name;  ///< Empty for the tree's own.
  };

  struct Detour {
    std::size_t row;
    Spelling spelling;
    std::string members;
  };

  struct Column {
    Value* values = nullptr;
    std::uint64_t set_in_turn = 0;
    bool used = false;
    std::uint8_t* held = nullptr;
    std::vector<Spelling> spellings;  ///< Up to the last row that has one.
  };

  void Grow();
  void Leave(std::size_t row, Spelling spelling, Value value);
  void LeaveSlot(Slot slot, std::size_t row);
  void CloseDetours();

  const FieldTree& fields_;
  std::vector<Column> columns_;
  /// Of all columns. The allocator would start separate ones alike, and so put a row in one cache set.
  std::vector<Value> values_;
  std::vector<std::uint8_t> held_;
  std::size_t rows_ = 0;
  std::size_t capacity_ = 0;
  /// Changes with the row being filled, so that IsSet need not wait for the values.
  std::uint64_t turn_ = 1;
  std::vector<Leftover> leftovers_;
  std::vector<Detour> detours_;
  std::vector<std::string_view> originals_;
  std::vector<Leftover> sorted_;
  std::vector<std::uint32_t> row_ends_;
  Arena arena_;
};

}  // namespace tarn::ingest
