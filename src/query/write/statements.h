#pragma once

#include <string>

#include "query/commands/context.h"
#include "query/commands/cursor.h"

namespace duckdb {
class DeleteStatement;
class InsertStatement;
class MergeIntoStatement;
class UpdateStatement;
}  // namespace duckdb

namespace tarn::query {

// Each makes one attempt, takes its statement apart, and returns what to report.
std::string RunInsert(StatementContext& context, duckdb::InsertStatement& insert);
std::string RunDelete(StatementContext& context, duckdb::DeleteStatement& statement);
std::string RunUpdate(StatementContext& context, duckdb::UpdateStatement& statement);
std::string RunMerge(StatementContext& context, duckdb::MergeIntoStatement& statement);

void Optimize(Cursor& sql, StatementContext& context);
void CreateMaterializedView(Cursor& sql, StatementContext& context);
void RefreshMaterializedView(Cursor& sql, StatementContext& context);
void DropMaterializedView(Cursor& sql, StatementContext& context);

}  // namespace tarn::query
