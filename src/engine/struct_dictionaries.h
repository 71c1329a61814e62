#pragma once

#include <duckdb/common/multi_file/base_file_reader.hpp>

namespace tarn::engine {

/// Before DuckDB filters a file's rows by a struct's field, it copies out every text of the struct, and so
/// loses their dictionaries. This hands it such structs in a form that it leaves alone. Call it once the
/// reader has its filters.
///
/// Likewise for a column whose condition can fail, which is left to TestOncePerValue(): DuckDB would test its
/// whole dictionary and a NULL that no row may have, and then choose rows by a branch for each.
///
/// It then has no statistics of the struct, so a filter that could skip one of several row groups stays as it
/// is.
void KeepStructDictionaries(duckdb::BaseFileReader& reader, bool one_row_group);

}  // namespace tarn::engine
