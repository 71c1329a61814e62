#pragma once

#include <duckdb/common/exception.hpp>
#include <duckdb/parser/sql_statement.hpp>
#include <duckdb/parser/statement/select_statement.hpp>
#include <string>

#include "base/error.h"

// Users' SQL enters DuckDB only through these, so that it means the same in a query, a view or a MERGE.
// They throw kInvalidSql.
namespace tarn::query {

using StatementPtr = duckdb::unique_ptr<duckdb::SQLStatement>;

/// One statement of Tarn's dialect, with every expression and query in it translated.
StatementPtr ParseStatement(const std::string& sql);

/// The same for what must be a query.
duckdb::unique_ptr<duckdb::SelectStatement> ParseQuery(const std::string& sql);

/// One statement of our own, in DuckDB's dialect.
StatementPtr ParseVerbatim(const std::string& sql);

/// The error, with the line of `sql` that it points at.
Error Located(const duckdb::Exception& exception, const std::string& sql);

}  // namespace tarn::query
