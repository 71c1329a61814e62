#include "query/federated/federated_statements.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "query/commands/clauses.h"
#include "query/federated/definition.h"

namespace tarn::query {

std::string ShowCreateFederatedTable(const catalog::TableRecord& table) {
  const federated::Definition definition = federated::ReadDefinition(table);
  std::vector<std::string> columns;
  columns.reserve(definition.schema.fields.size());
  for (const iceberg::Field& column : definition.schema.fields) {
    columns.push_back(fmt::format("{} {}{}", QuoteName(column.name), federated::TypeSql(column.type),
                                  column.doc.empty() ? "" : " COMMENT " + QuoteString(column.doc)));
  }
  return fmt::format(
      "CREATE FOREIGN TABLE {}.{} (\n  {})\nSERVER {}\nOPTIONS (schema_name {}, table_name {})",
      QuoteName(table.name.database), QuoteName(table.name.table), fmt::join(columns, ",\n  "),
      QuoteName(definition.server), QuoteString(definition.remote.schema),
      QuoteString(definition.remote.table));
}

}  // namespace tarn::query
