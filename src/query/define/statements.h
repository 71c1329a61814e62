#pragma once

#include "query/commands/context.h"
#include "query/commands/cursor.h"

// The statements that define things. Each is the `run` of a Command.
namespace tarn::query::define {

void CreateDatabase(Cursor& sql, StatementContext& context);
void AlterDatabase(Cursor& sql, StatementContext& context);
void DropDatabase(Cursor& sql, StatementContext& context);

void CreateTable(Cursor& sql, StatementContext& context);
void AlterTable(Cursor& sql, StatementContext& context);
void DropTable(Cursor& sql, StatementContext& context);
void ReplaceTable(Cursor& sql, StatementContext& context);
void Comment(Cursor& sql, StatementContext& context);

void CreateView(Cursor& sql, StatementContext& context);
void ReplaceView(Cursor& sql, StatementContext& context);
void AlterView(Cursor& sql, StatementContext& context);
void DropView(Cursor& sql, StatementContext& context);

void ShowDatabases(Cursor& sql, StatementContext& context);
void ShowTables(Cursor& sql, StatementContext& context);
void ShowAllTables(Cursor& sql, StatementContext& context);
void ShowViews(Cursor& sql, StatementContext& context);
void ShowPartitions(Cursor& sql, StatementContext& context);
void ShowColumns(Cursor& sql, StatementContext& context);
void ShowFields(Cursor& sql, StatementContext& context);
void ShowProperties(Cursor& sql, StatementContext& context);
void ShowCreateTable(Cursor& sql, StatementContext& context);
void ShowCreateDatabase(Cursor& sql, StatementContext& context);
void Describe(Cursor& sql, StatementContext& context);

}  // namespace tarn::query::define
