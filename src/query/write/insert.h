#pragma once

#include <cstdint>
#include <duckdb/parser/statement/select_statement.hpp>

#include "iceberg/append_files.h"
#include "query/commands/context.h"

namespace tarn::query {

/// The columns of a query's result as those of a new table, with ids. Throws kUnsupported for a type that
/// Iceberg cannot hold, and kInvalidSql if a name repeats.
iceberg::Schema SchemaOf(StatementContext& context, const duckdb::SelectStatement& query);

/// Writes the rows of `query`, which has a column for each of the table's, to new data files, and gives those
/// to `change`. Returns the number of rows.
std::int64_t WriteQuery(StatementContext& context, duckdb::unique_ptr<duckdb::SelectStatement> query,
                        const iceberg::TableMetadata& table, iceberg::ChangeFiles& change);

}  // namespace tarn::query
