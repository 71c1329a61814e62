#pragma once

#include <duckdb/common/types/data_chunk.hpp>
#include <duckdb/planner/bound_statement.hpp>
#include <duckdb/planner/logical_operator.hpp>
#include <functional>

#include "engine/syntax.h"
#include "iceberg/change_files.h"
#include "query/commands/context.h"

// What the statements that write rows have in common.
namespace tarn::query {

/// Binds a query without running it. The plan is valid until the statement ends or is refreshed.
duckdb::BoundStatement BindQuery(StatementContext& context, const duckdb::SelectStatement& query,
                                 const std::function<void(duckdb::CatalogEntry&)>& on_lookup = {});

/// Converts a value for the column. A missing one, or DEFAULT, is NULL.
engine::Expression Assign(engine::Expression value, const iceberg::Field& column);

/// The position of each of `names` among the table's columns, or of all columns if there are no names.
/// Throws kInvalidSql for a name that is unknown or repeats.
std::vector<std::size_t> FindColumns(const iceberg::Schema& schema, std::span<const std::string> names);

/// A value for each of the table's columns, under its name: `values` at `positions`, and NULL elsewhere.
engine::Expressions AssignRow(const iceberg::Schema& schema, const std::vector<std::size_t>& positions,
                              engine::Expressions values);

/// Brings each partition's rows together, in the order that they had. `rows` has the table's column names.
engine::Query InPartitionOrder(engine::Query rows, const iceberg::TableMetadata& table);

void ForEachChunk(StatementContext& context, engine::Query query,
                  const std::function<void(duckdb::DataChunk&)>& visit);

/// Writes `rows`, which are the table's own in names and types, to files for `change`. Returns their number.
std::int64_t WriteRows(StatementContext& context, engine::Query rows, const iceberg::TableMetadata& table,
                       iceberg::ChangeFiles& change);

/// Runs `attempt`, and again on the tables' newest versions for as long as it throws kCommitConflict, up to a
/// limit. now() stands still within an attempt.
void RetryOnConflict(StatementContext& context, const std::function<void()>& attempt);

void Commit(StatementContext& context, const catalog::TableName& table, iceberg::ChangeFiles& change);

}  // namespace tarn::query
