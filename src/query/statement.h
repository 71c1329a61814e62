#pragma once

#include <duckdb/main/client_context.hpp>
#include <duckdb/parser/sql_statement.hpp>
#include <string>
#include <vector>

namespace tarn::query {

/// A user's statement, as what DuckDB is to run for it.
struct Statement {
  /// Run first, for their effect: USE, or the search for a PIVOT's columns.
  std::vector<duckdb::unique_ptr<duckdb::SQLStatement>> preparations;
  /// A SELECT or an EXPLAIN; null if the statement has no result.
  duckdb::unique_ptr<duckdb::SQLStatement> query;
};

/// Parses one statement and lets it through only if it is of a kind on our list.
/// Throws kInvalidSql, kUnsupported or kNotFound.
Statement AdmitStatement(duckdb::ClientContext& context, const std::string& sql);

/// The statement that writes the rows of `query`, as Parquet, to the writer of the connection's StatementIo.
duckdb::unique_ptr<duckdb::SQLStatement> ExportStatement(duckdb::ClientContext& context,
                                                         duckdb::unique_ptr<duckdb::SQLStatement> query);

}  // namespace tarn::query
