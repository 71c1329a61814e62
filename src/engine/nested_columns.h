#pragma once

#include <duckdb/common/multi_file/multi_file_states.hpp>

#include "engine/file_columns.h"

namespace tarn::engine {

/// Takes over from DuckDB the fitting of a file's structs, lists and maps to those of the table, by the
/// columns' identifiers. Call it once DuckDB has initialized the file's reader for the `scanned` columns.
///
/// DuckDB's own way writes past its buffers when the elements of long lists lack a struct field, and takes
/// the NULLs of a struct that has none of the table's fields from the value around it.
void FitNestedColumns(duckdb::MultiFileReaderData& file, const ColumnDefinitions& table_columns,
                      const duckdb::vector<duckdb::ColumnIndex>& scanned);

}  // namespace tarn::engine
