#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>

#include "detect/live/row_set.h"

namespace tarn::detect {

/// Hashes of a row's values, under the table's present schema.
struct RowDigest {
  static constexpr std::size_t kParts = 32;

  /// Each is of a few of its leaves, so a change to one column leaves most as they were.
  std::array<std::uint64_t, kParts> parts{};
  /// Of `ts` and of `metadata.uid`. 0 if it has none.
  std::uint64_t time = 0;
  std::uint64_t uid = 0;

  std::uint64_t Hash() const;
};

/// Reads the digests of one table's rows. Must not outlive its arguments.
class RowDigests {
 public:
  using Visit = std::function<void(const RowSet::File& file, std::size_t row, const RowDigest& digest)>;

  RowDigests(query::StatementContext& context, const catalog::TableName& name,
             const iceberg::TableMetadata& table)
      : context_(context), name_(name), table_(table) {}

  void Scan(const RowSet& rows, const Visit& visit) const;

 private:
  query::StatementContext& context_;
  const catalog::TableName& name_;
  const iceberg::TableMetadata& table_;
};

}  // namespace tarn::detect
