#pragma once

#include <duckdb/common/types/vector.hpp>

#include "iceberg/data_file_writer.h"

namespace tarn::engine {

/// Gives rows `first` to `end` of one column to `writer`, leaf by leaf, counting `leaf` on. The values have
/// the DuckDB type of `field`. Throws kQueryFailed for one that the column cannot hold.
void WriteLeaves(const duckdb::RecursiveUnifiedVectorFormat& values, const iceberg::Field& field,
                 duckdb::idx_t first, duckdb::idx_t end, iceberg::DataFileWriter& writer, int& leaf);

}  // namespace tarn::engine
