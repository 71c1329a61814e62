#include "detect/events/rows.h"

#include <fmt/format.h>

#include <duckdb/main/query_result.hpp>
#include <duckdb/parser/keyword_helper.hpp>

#include "engine/chosen_files.h"
#include "engine/errors.h"
#include "query/commands/context.h"
#include "query/parse.h"

namespace tarn::detect {

void ScanRows(query::StatementContext& context, const Rows& rows, const std::string& columns,
              const std::string& condition, const std::function<void(duckdb::DataChunk&)>& visit) {
  const auto quoted = [](const std::string& name) { return duckdb::KeywordHelper::WriteQuoted(name, '"'); };
  std::string sql = fmt::format("SELECT {} FROM {}.{} WHERE ({})", columns, quoted(rows.table.database),
                                quoted(rows.table.table), condition);
  if (rows.range.since) sql += fmt::format(" AND ts >= make_timestamptz({}::BIGINT)", *rows.range.since);
  if (rows.range.until) sql += fmt::format(" AND ts < make_timestamptz({}::BIGINT)", *rows.range.until);
  std::optional<engine::ChosenFiles> chosen;
  if (rows.files != nullptr) {
    if (rows.files->tasks.empty()) return;
    chosen.emplace(context.duckdb(), rows.files->table, rows.files->tasks).left_out = rows.files->left_out;
  }
  const auto result = context.Start(query::ParseVerbatim(sql));
  while (const auto chunk = result->Fetch()) visit(*chunk);
  if (result->HasError()) throw engine::FromDuckDb(result->GetErrorObject());
}

}  // namespace tarn::detect
