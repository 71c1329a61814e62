#pragma once

#include <cstdint>
#include <duckdb/common/types/data_chunk.hpp>
#include <string>
#include <vector>

namespace tarn::engine {

enum class Fold : std::uint8_t { kCount, kSum, kLeast, kMost };

/// Joins rows that have the same key, where that shows without hashing: by its place in a file's dictionary,
/// or by its being the last row's. The key is the first column, and each other is a 64-bit number with a
/// Fold. A key may come out any number of times. One a thread.
class Subtotals {
 public:
  explicit Subtotals(const std::vector<Fold>& folds);

  /// May put rows in the empty `out`. If false, it has not taken `rows`, and must be given them again.
  bool Take(duckdb::DataChunk& rows, duckdb::DataChunk& out);
  /// Moves some of the rows that it holds to `out`.
  void Emit(duckdb::DataChunk& out);
  bool empty() const { return groups_ == 0; }

 private:
  struct Column {
    Fold fold;
    std::vector<std::int64_t> totals;
    std::vector<std::uint8_t> has_value;
  };

  bool CannotOverflow(duckdb::DataChunk& rows) const;
  void NumberByDictionary(duckdb::Vector& keys, duckdb::idx_t count);
  bool NumberByRuns(duckdb::Vector& keys, duckdb::idx_t count);
  void AddGroups(const duckdb::Vector& keys, duckdb::idx_t count);
  void Accumulate(duckdb::DataChunk& rows);

  std::vector<Column> columns_;
  duckdb::unique_ptr<duckdb::Vector> keys_;
  duckdb::idx_t groups_ = 0;
  duckdb::idx_t emitted_ = 0;
  duckdb::idx_t rows_ = 0;

  std::string dictionary_;
  std::vector<std::uint32_t> group_by_entry_;  ///< One more than the group, or 0.
  std::vector<std::uint32_t> entries_;         ///< Those that have a group.

  std::vector<std::uint32_t> group_by_row_ = std::vector<std::uint32_t>(STANDARD_VECTOR_SIZE);
  duckdb::SelectionVector new_keys_{STANDARD_VECTOR_SIZE};
};

}  // namespace tarn::engine
