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

}  // namespace tarn::query::define
