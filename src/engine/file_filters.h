#pragma once

#include <duckdb/common/multi_file/multi_file_data.hpp>
#include <duckdb/planner/table_filter.hpp>

namespace tarn::engine {

/// A scan's filters, in a form that DuckDB can apply to one file, which may be older than the table's schema.
/// Left alone, DuckDB fails on a join's Bloom filter over a widened column, and on a filter over a field of a
/// struct that the file lacks.
duckdb::TableFilterSet FiltersForFile(const duckdb::TableFilterSet& filters,
                                      const duckdb::vector<duckdb::ColumnIndex>& scanned,
                                      const duckdb::vector<duckdb::MultiFileColumnDefinition>& table_columns,
                                      const duckdb::vector<duckdb::MultiFileColumnDefinition>& file_columns);

}  // namespace tarn::engine
