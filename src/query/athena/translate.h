#pragma once

#include <cstddef>
#include <functional>

namespace duckdb {
class SQLStatement;
}

namespace tarn::query::athena {

/// Gives each call, operator, cast and UNNEST in `statement` the meaning that it has in Athena. Columns keep
/// the names that they had. Throws kInvalidSql, kLimitExceeded, or DuckDB's ParserException where it can
/// point at the fault.
void Translate(duckdb::SQLStatement& statement);

/// Moves the place in the text that each part of `statement` would point an error at.
void Relocate(duckdb::SQLStatement& statement, const std::function<std::size_t(std::size_t)>& place);

}  // namespace tarn::query::athena
