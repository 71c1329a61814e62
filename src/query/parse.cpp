#include "query/parse.h"

#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/statement/multi_statement.hpp>

#include "engine/errors.h"
#include "query/athena/translate.h"
#include "query/script.h"

namespace tarn::query {
namespace {

StatementPtr ParseOne(const std::string& sql) {
  duckdb::Parser parser;
  parser.ParseQuery(sql);
  if (parser.statements.size() != 1) throw Error(ErrorCode::kInvalidSql, "expected one statement");
  return std::move(parser.statements[0]);
}

/// So that errors quote what the user wrote.
void SetText(duckdb::SQLStatement& statement, const std::string& sql) {
  statement.query = sql;
  statement.stmt_location = 0;
  statement.stmt_length = sql.size();
  if (statement.type != duckdb::StatementType::MULTI_STATEMENT) return;
  for (StatementPtr& step : statement.Cast<duckdb::MultiStatement>().statements) SetText(*step, sql);
}

StatementPtr ParseRespelled(const std::string& sql) {
  const Respelled respelled = Respell(sql);
  try {
    StatementPtr statement = ParseOne(respelled.sql);
    if (respelled.sql != sql)
      athena::Relocate(*statement, [&](std::size_t at) { return respelled.SourceOf(at); });
    SetText(*statement, sql);
    return statement;
  } catch (const duckdb::Exception& exception) {
    duckdb::ErrorData error(exception);
    if (const auto at = error.ExtraInfo().find("position"); at != error.ExtraInfo().end())
      error.AddQueryLocation(duckdb::optional_idx(respelled.SourceOf(std::stoull(at->second))));
    error.Throw();
  }
}

}  // namespace

StatementPtr ParseStatement(const std::string& sql) {
  try {
    StatementPtr statement = ParseRespelled(sql);
    athena::Translate(*statement);
    return statement;
  } catch (const duckdb::Exception& exception) {
    throw Located(exception, sql);
  }
}

duckdb::unique_ptr<duckdb::SelectStatement> ParseQuery(const std::string& sql) {
  StatementPtr statement = ParseStatement(sql);
  if (statement->type != duckdb::StatementType::SELECT_STATEMENT)
    throw Error(ErrorCode::kInvalidSql, "expected a query, such as SELECT ...");
  return duckdb::unique_ptr_cast<duckdb::SQLStatement, duckdb::SelectStatement>(std::move(statement));
}

StatementPtr ParseVerbatim(const std::string& sql) {
  try {
    return ParseOne(sql);
  } catch (const duckdb::Exception& exception) {
    throw Located(exception, sql);
  }
}

Error Located(const duckdb::Exception& exception, const std::string& sql) {
  duckdb::ErrorData error(exception);
  error.AddErrorLocation(sql);
  return engine::FromDuckDb(error);
}

}  // namespace tarn::query
