#pragma once

#include <duckdb/common/multi_file/multi_file_data.hpp>

#include "iceberg/data_file.h"
#include "iceberg/name_mapping.h"

namespace tarn::engine {

using ColumnDefinitions = duckdb::vector<duckdb::MultiFileColumnDefinition>;

/// The table's columns by field id. Those that a file lacks are NULL or, given that `file`, the value of its
/// identity partition, which is all that a file imported from Hive has of such a column.
ColumnDefinitions TableColumns(const iceberg::TableMetadata& table, const iceberg::DataFile* file = nullptr);

/// The same for its StructLeaves(), each under a name such as "src_endpoint.ip".
void AddLeafColumns(ColumnDefinitions& columns, const iceberg::TableMetadata& table,
                    const iceberg::DataFile* file = nullptr);

/// Where the column with the same identifier is.
std::optional<std::size_t> PlaceOf(const duckdb::MultiFileColumnDefinition& column,
                                   const ColumnDefinitions& among);

/// Gives ids from `mapping` to the columns of a file that has none. Throws kUnsupported if there is no
/// mapping, where DuckDB would answer NULL for every column.
void IdentifyColumns(ColumnDefinitions& columns, const std::optional<iceberg::MappedField>& mapping,
                     const std::string& location);

/// Whether the two have one type, and the same identifiers throughout.
bool SameColumn(const duckdb::MultiFileColumnDefinition& a, const duckdb::MultiFileColumnDefinition& b);

}  // namespace tarn::engine
