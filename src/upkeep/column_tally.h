#pragma once

#include <parquet/type_fwd.h>

#include <cstdint>

#include "iceberg/literal.h"

namespace parquet {
class ColumnReader;
}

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
  void Add(parquet::ColumnReader& reader);
};

}  // namespace tarn::upkeep
