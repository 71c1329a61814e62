#include "engine/subtotals.h"

#include <algorithm>
#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <limits>

#include "engine/dictionaries.h"

namespace tarn::engine {
namespace {

using duckdb::DictionaryVector;
using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::UnifiedVectorFormat;
using duckdb::Vector;
using Number = std::numeric_limits<std::int64_t>;

/// So many numbers of up to that size add up within 64 bits.
constexpr idx_t kMostRows = idx_t{1} << 22U;
constexpr std::uint64_t kLargestTerm = std::uint64_t{1} << 40U;
/// Bounds memory that the engine does not count.
constexpr idx_t kLargestDictionary = idx_t{1} << 18U;

/// Calls `visit(row, number)` for each that is not NULL.
template <typename Visit>
[[gnu::always_inline]] inline void ForEachNumber(Vector& column, idx_t count, Visit visit) {
  UnifiedVectorFormat values;
  column.ToUnifiedFormat(count, values);
  const auto* numbers = UnifiedVectorFormat::GetData<std::int64_t>(values);
  const duckdb::sel_t* places = values.sel->data();
  if (values.validity.AllValid() && places != nullptr) {
    for (idx_t row = 0; row < count; ++row) visit(row, numbers[places[row]]);
    return;
  }
  for (idx_t row = 0; row < count; ++row) {
    const idx_t at = values.sel->get_index(row);
    if (values.validity.RowIsValid(at)) visit(row, numbers[at]);
  }
}

bool Adds(Fold fold) { return fold == Fold::kCount || fold == Fold::kSum; }

std::int64_t StartOf(Fold fold) {
  if (Adds(fold)) return 0;
  return fold == Fold::kLeast ? Number::max() : Number::min();
}

}  // namespace

Subtotals::Subtotals(const std::vector<Fold>& folds) {
  for (const Fold fold : folds) columns_.push_back({fold});
}

bool Subtotals::Take(duckdb::DataChunk& rows, duckdb::DataChunk& out) {
  Vector& keys = rows.data[0];
  const bool coded =
      HasLastingDictionary(keys) && DictionaryVector::DictionarySize(keys).GetIndex() <= kLargestDictionary;
  if (!empty() && (emitted_ > 0 || !coded || DictionaryVector::DictionaryId(keys) != dictionary_ ||
                   rows_ + rows.size() > kMostRows)) {
    Emit(out);
    return false;
  }
  if (coded && CannotOverflow(rows)) {
    NumberByDictionary(keys, rows.size());
    Accumulate(rows);
  } else if (!coded && NumberByRuns(keys, rows.size()) && CannotOverflow(rows)) {
    const idx_t runs = group_by_row_[rows.size() - 1] + 1;
    keys_ = duckdb::make_uniq<Vector>(keys.GetType(), runs);
    AddGroups(keys, runs);
    Accumulate(rows);
    Emit(out);
  } else {
    out.Reference(rows);
  }
  return true;
}

bool Subtotals::CannotOverflow(duckdb::DataChunk& rows) const {
  std::uint64_t bits = 0;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    if (columns_[index].fold != Fold::kSum) continue;
    ForEachNumber(rows.data[index + 1], rows.size(), [&](idx_t /*row*/, std::int64_t number) {
      bits |= static_cast<std::uint64_t>(number) + kLargestTerm;
    });
  }
  return bits < 2 * kLargestTerm;
}

void Subtotals::NumberByDictionary(Vector& keys, idx_t count) {
  if (empty()) {
    const idx_t size = DictionaryVector::DictionarySize(keys).GetIndex();
    dictionary_ = DictionaryVector::DictionaryId(keys);
    group_by_entry_.resize(std::max<std::size_t>(group_by_entry_.size(), size));
    keys_ = duckdb::make_uniq<Vector>(keys.GetType(), size);
  }
  const duckdb::SelectionVector& entries = DictionaryVector::SelVector(keys);
  const auto first = static_cast<std::uint32_t>(groups_);
  std::uint32_t added = 0;
  for (idx_t row = 0; row < count; ++row) {
    const idx_t entry = entries.get_index(row);
    std::uint32_t& group = group_by_entry_[entry];
    if (group == 0) {
      new_keys_.set_index(added++, entry);
      group = first + added;
    }
    group_by_row_[row] = group - 1;
  }
  entries_.insert(entries_.end(), new_keys_.data(), new_keys_.data() + added);
  // The keys are copied, because the reader has left their dictionary by the time that they are due.
  AddGroups(DictionaryVector::Child(keys), added);
}

bool Subtotals::NumberByRuns(Vector& keys, idx_t count) {
  if (count == 0 || keys.GetVectorType() != duckdb::VectorType::FLAT_VECTOR ||
      keys.GetType().InternalType() != duckdb::PhysicalType::INT64 ||
      !FlatVector::Validity(keys).CheckAllValid(count))
    return false;
  const auto* numbers = FlatVector::GetData<std::int64_t>(keys);
  std::uint32_t runs = 0;
  for (const std::int64_t* start = numbers; start < numbers + count; ++runs) {
    if (runs > count / 8) return false;
    const std::int64_t* end =
        std::find_if(start, numbers + count, [key = *start](std::int64_t other) { return other != key; });
    new_keys_.set_index(runs, start - numbers);
    std::fill_n(&group_by_row_[start - numbers], end - start, runs);
    start = end;
  }
  return true;
}

void Subtotals::AddGroups(const Vector& keys, idx_t count) {
  if (count == 0) return;
  duckdb::VectorOperations::Copy(keys, *keys_, new_keys_, count, 0, groups_);
  groups_ += count;
  for (Column& column : columns_) {
    column.totals.resize(groups_, StartOf(column.fold));
    column.has_value.resize(groups_);
  }
}

void Subtotals::Accumulate(duckdb::DataChunk& rows) {
  rows_ += rows.size();
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    Column& column = columns_[index];
    const auto fold_by = [&](auto fold) {
      ForEachNumber(rows.data[index + 1], rows.size(),
                    [fold, groups = group_by_row_.data(), totals = column.totals.data(),
                     has_value = column.has_value.data()](idx_t row, std::int64_t number) {
                      const std::uint32_t group = groups[row];
                      totals[group] = fold(totals[group], number);
                      has_value[group] = 1;
                    });
    };
    if (Adds(column.fold)) fold_by(std::plus());
    if (column.fold == Fold::kLeast) fold_by([](std::int64_t a, std::int64_t b) { return std::min(a, b); });
    if (column.fold == Fold::kMost) fold_by([](std::int64_t a, std::int64_t b) { return std::max(a, b); });
  }
}

void Subtotals::Emit(duckdb::DataChunk& out) {
  if (empty()) return;
  const idx_t count = std::min<idx_t>(groups_ - emitted_, STANDARD_VECTOR_SIZE);
  out.data[0].Slice(*keys_, emitted_, emitted_ + count);
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Column& column = columns_[index];
    Vector& totals = out.data[index + 1];
    std::copy_n(&column.totals[emitted_], count, FlatVector::GetData<std::int64_t>(totals));
    for (idx_t row = 0; row < count; ++row) {
      if (column.has_value[emitted_ + row] == 0) FlatVector::SetNull(totals, row, true);
    }
  }
  out.SetCardinality(count);
  emitted_ += count;
  if (emitted_ < groups_) return;

  groups_ = emitted_ = rows_ = 0;
  for (const std::uint32_t entry : entries_) group_by_entry_[entry] = 0;
  entries_.clear();
  for (Column& column : columns_) {
    column.totals.clear();
    column.has_value.clear();
  }
}

}  // namespace tarn::engine
