#pragma once

#include <parquet/type_fwd.h>

#include <cstdint>

#include "iceberg/literal.h"

namespace parquet {
class ColumnDescriptor;
class ColumnReader;
class EncodedStatistics;
}  // namespace parquet

namespace tarn::upkeep {

/// What a Parquet column really holds, counted from its decoded values.
struct ColumnTally {
  std::int64_t rows = 0;
  std::int64_t values = 0;  ///< Nulls and NaNs included.
  std::int64_t nulls = 0;
  std::int64_t nans = 0;
  iceberg::Literal least;  ///< Of those that are neither.
  iceberg::Literal greatest;

  /// Reads one column chunk to its end. Throws parquet::ParquetException.
  static ColumnTally Of(parquet::ColumnReader& reader);
  void Add(const ColumnTally& other);
  /// Whether the bounds in a chunk's `statistics`, if it has any, enclose the values.
  bool IsWithin(const parquet::EncodedStatistics& statistics, const parquet::ColumnDescriptor& column) const;
};

}  // namespace tarn::upkeep
