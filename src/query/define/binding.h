#pragma once

#include <string>
#include <vector>

#include "base/time.h"
#include "query/commands/context.h"

namespace duckdb {
class QueryNode;
struct LogicalType;
}  // namespace duckdb

// What the statements that define and describe things ask of DuckDB.
namespace tarn::query {

struct ResultColumns {
  std::vector<std::string> names;
  std::vector<duckdb::LogicalType> types;
};

/// Binds the query, and does not run it.
ResultColumns ColumnsOf(duckdb::ClientContext& context, const duckdb::QueryNode& query);

/// Rows of name and type: one for each column, and one for each field of a struct.
std::vector<std::vector<Cell>> DescribeQuery(duckdb::ClientContext& context, const duckdb::QueryNode& query);
std::vector<std::vector<Cell>> DescribeQuery(duckdb::ClientContext& context, const std::string& sql);

/// The value of a user's expression. Throws kInvalidSql unless it is a time.
Micros EvaluateTime(StatementContext& context, const std::string& expression);

}  // namespace tarn::query
