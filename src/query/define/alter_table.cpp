#include "iceberg/change_metadata.h"
#include "query/commands/clauses.h"
#include "query/define/properties.h"
#include "query/define/statements.h"
#include "query/external/external_statements.h"

namespace tarn::query {

void define::AlterTable(Cursor& sql, StatementContext& context) {
  const catalog::TableRecord record = RequireTable(context, context.Qualify(sql.Path()));
  if (record.kind == catalog::TableKind::kExternal) return AlterExternalTable(sql, context, record);
  RequireWritableTable(context, record.name);
  sql.Expect("set tblproperties");
  const iceberg::Properties set = StoredProperties(ReadProperties(sql));
  sql.ExpectEnd();
  iceberg::ChangeMetadata change(context.warehouse().store(), [&](iceberg::TableMetadata& table) {
    for (const auto& [key, value] : set) table.properties[key] = value;
    CheckProperties(context.warehouse(), table);
    return true;
  });
  static_cast<void>(context.warehouse().Commit({{record.name, &change}}));
  context.Report("altered " + record.name.ToString());
}

}  // namespace tarn::query
