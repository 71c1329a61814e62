#pragma once

#include <cstddef>
#include <cstdint>

namespace tarn::iceberg {

/// Some rows of one leaf column, in Parquet's own form, so that a producer's bytes are encoded uncopied.
struct LeafBatch {
  std::int64_t count = 0;  ///< Of levels; of values too where the leaf is required.
  const std::int16_t* definitions = nullptr;
  const std::int16_t* repetitions = nullptr;  ///< Only inside a list.
  /// The values that are not null: bool, int32, int64, float, double, parquet::ByteArray or
  /// FixedLenByteArray.
  const void* values = nullptr;
  /// If not 0, the values are their first `cycle` over and over.
  std::size_t cycle = 0;
};

}  // namespace tarn::iceberg
