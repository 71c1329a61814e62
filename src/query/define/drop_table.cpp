#include "query/define/create_table.h"
#include "query/define/databases.h"
#include "query/define/statements.h"

namespace tarn::query {

void DropTable(StatementContext& context, const catalog::TableRecord& table) {
  RefuseSystem(table.name.database);
  const std::string name = table.name.ToString();
  if (!context.warehouse().Drop(table)) throw Error(ErrorCode::kNotFound, name + " was dropped meanwhile");
  const bool files_stay = !table.managed() && !table.location.empty();
  context.Report("dropped " + name + (files_stay ? "; its files stay" : ""));
}

void define::DropTable(Cursor& sql, StatementContext& context) {
  const bool if_exists = sql.Take("if exists");
  const catalog::TableName name = context.Qualify(sql.Path());
  sql.Take("purge");
  sql.ExpectEnd();
  RefuseSystem(name.database);
  if (if_exists && !FindTable(context, name)) {
    context.Report("there is no table " + name.ToString());
    return;
  }
  const catalog::TableRecord table = RequireTable(context, name);
  if (table.kind == catalog::TableKind::kView)
    throw Error(ErrorCode::kInvalidSql, name.ToString() + " is a view", Hint{"write DROP VIEW"});
  query::DropTable(context, table);
}

}  // namespace tarn::query
