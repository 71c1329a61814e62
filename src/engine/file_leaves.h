#pragma once

#include <duckdb/common/multi_file/base_file_reader.hpp>

#include "engine/scan_columns.h"

namespace tarn::engine {

/// Makes a struct's leaf one more column of a Parquet file's reader, unless the file lacks it. Its levels say
/// where a struct around it is NULL, and there it is NULL too. The reader's columns must have their ids.
void AddLeafColumn(duckdb::BaseFileReader& reader, const FieldPath& leaf);

}  // namespace tarn::engine
