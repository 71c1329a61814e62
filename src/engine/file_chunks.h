#pragma once

#include <duckdb/common/multi_file/base_file_reader.hpp>

#include "storage/merged_reads.h"

namespace tarn::engine {

/// Where the columns that a Parquet file's reader has been told to read lie, in each row group. Those that it
/// filters by are left out, since it reads no others where no row passes.
storage::ExpectedReads ChunksRead(duckdb::BaseFileReader& reader);

}  // namespace tarn::engine
