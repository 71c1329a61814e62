#include <duckdb/parser/statement/delete_statement.hpp>
#include <duckdb/parser/statement/insert_statement.hpp>
#include <duckdb/parser/statement/merge_into_statement.hpp>
#include <duckdb/parser/statement/update_statement.hpp>

#include "query/commands/command.h"
#include "query/parse.h"
#include "query/write/rows.h"
#include "query/write/statements.h"

namespace tarn::query {
namespace {

/// Parses the statement, and gives a copy of it to `attempt` until one commits.
template <typename Statement, auto attempt>
void Change(Cursor& sql, StatementContext& context) {
  const std::string text(sql.statement());
  const StatementPtr parsed = ParseStatement(text);
  if (parsed->type != Statement::TYPE)
    throw Error(ErrorCode::kUnsupported, "a PIVOT in a statement that writes must list its columns");
  if (!parsed->Cast<Statement>().returning_list.empty())
    throw Error(ErrorCode::kUnsupported, "RETURNING is not supported");
  std::string report;
  try {
    RetryOnConflict(context, [&] { report = attempt(context, parsed->Copy()->Cast<Statement>()); });
  } catch (const duckdb::Exception& exception) {
    throw Located(exception, parsed->query);
  } catch (const Error& error) {
    // DuckDB's advice would be to group by a column of Tarn's own.
    if (std::string_view(error.what()).find(R"("$file_number" must appear in the GROUP BY)") ==
        std::string_view::npos)
      throw;
    throw Error(ErrorCode::kInvalidSql, "a row's new value cannot be an aggregate",
                Hint{"work it out in a subquery"});
  }
  context.Report(report);
}

void RefuseToReplaceView(Cursor& /*sql*/, StatementContext& /*context*/) {
  throw Error(ErrorCode::kUnsupported, "a materialised view cannot be replaced",
              Hint{"DROP MATERIALIZED VIEW IF EXISTS it first"});
}

}  // namespace

std::vector<Command> WriteCommands() {
  return {
      {"insert", Change<duckdb::InsertStatement, RunInsert>},
      {"delete", Change<duckdb::DeleteStatement, RunDelete>},
      {"truncate", Change<duckdb::DeleteStatement, RunDelete>},
      {"update", Change<duckdb::UpdateStatement, RunUpdate>},
      {"merge", Change<duckdb::MergeIntoStatement, RunMerge>},
      {"optimize", Optimize},
      {"create materialized view", CreateMaterializedView},
      {"create or replace materialized view", RefuseToReplaceView},
      {"refresh materialized view", RefreshMaterializedView},
      {"drop materialized view", DropMaterializedView},
  };
}

}  // namespace tarn::query
