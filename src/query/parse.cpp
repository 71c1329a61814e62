#include "query/parse.h"

#include <duckdb/parser/parser.hpp>

#include "engine/errors.h"
#include "query/script.h"

namespace tarn::query {

StatementPtr ParseStatement(const std::string& sql) { return ParseVerbatim(Respell(sql)); }

duckdb::unique_ptr<duckdb::SelectStatement> ParseQuery(const std::string& sql) {
  StatementPtr statement = ParseStatement(sql);
  if (statement->type != duckdb::StatementType::SELECT_STATEMENT)
    throw Error(ErrorCode::kInvalidSql, "expected a query, such as SELECT ...");
  return duckdb::unique_ptr_cast<duckdb::SQLStatement, duckdb::SelectStatement>(std::move(statement));
}

StatementPtr ParseVerbatim(const std::string& sql) {
  duckdb::Parser parser;
  try {
    parser.ParseQuery(sql);
  } catch (const duckdb::Exception& exception) {
    throw Located(exception, sql);
  }
  if (parser.statements.size() != 1) throw Error(ErrorCode::kInvalidSql, "expected one statement");
  return std::move(parser.statements[0]);
}

Error Located(const duckdb::Exception& exception, const std::string& sql) {
  duckdb::ErrorData error(exception);
  error.AddErrorLocation(sql);
  return engine::FromDuckDb(error);
}

}  // namespace tarn::query
