#include <fmt/format.h>

#include <algorithm>
#include <duckdb/main/query_result.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/query_node/set_operation_node.hpp>
#include <set>

#include "base/text.h"
#include "base/uuid.h"
#include "iceberg/columns.h"
#include "query/define/binding.h"
#include "query/define/create_table.h"
#include "query/define/databases.h"
#include "query/define/statements.h"
#include "query/define/view.h"
#include "query/define/view_query.h"

namespace tarn::query {
namespace {

using catalog::TableKind;
using catalog::TableName;

ViewDefinition ReadView(Cursor& sql) {
  ViewDefinition view;
  if (sql.Take("(")) {
    do {
      view.columns.push_back({sql.Name()});
      if (sql.Take("comment")) view.columns.back().comment = sql.String();
    } while (sql.Take(","));
    sql.Expect(")");
  }
  if (sql.Take("comment")) view.comment = sql.String();
  view.definer = sql.Take("security definer");
  if (!view.definer) sql.Take("security invoker");
  sql.Expect("as");
  view.sql = sql.SqlUntil();
  sql.ExpectEnd();
  return view;
}

void RefuseCycle(StatementContext& context, const TableName& view, std::vector<TableName> sources) {
  std::set<std::string> visited;
  while (!sources.empty()) {
    const TableName source = std::move(sources.back());
    sources.pop_back();
    if (EqualsIgnoreCase(source.database, view.database) && EqualsIgnoreCase(source.table, view.table)) {
      throw Error(
          ErrorCode::kInvalidSql,
          fmt::format("the view {} would read itself, directly or through other views", view.ToString()));
    }
    const std::optional<catalog::TableRecord> record = context.warehouse().catalog().FindTable(source);
    if (!record || record->kind != TableKind::kView || !visited.insert(record->uuid).second) continue;
    std::ranges::copy(ParseViewQuery(*record).sources, std::back_inserter(sources));
  }
}

void CheckColumns(const ViewDefinition& view, const std::vector<std::string>& names) {
  if (!view.columns.empty() && view.columns.size() != names.size()) {
    throw Error(ErrorCode::kInvalidSql,
                fmt::format("{} columns are named, but the query has {}", view.columns.size(), names.size()));
  }
  std::vector<iceberg::Field> fields;
  fields.reserve(names.size());
  for (std::size_t i = 0; i < names.size(); ++i)
    fields.push_back({.name = view.columns.empty() ? names[i] : view.columns[i].name});
  iceberg::CheckColumnNames(fields);
}

bool SelectsStar(const duckdb::QueryNode& query) {
  if (query.type == duckdb::QueryNodeType::SET_OPERATION_NODE)
    return SelectsStar(*query.Cast<duckdb::SetOperationNode>().children[0]);
  return query.type == duckdb::QueryNodeType::SELECT_NODE &&
         std::ranges::any_of(query.Cast<duckdb::SelectNode>().select_list, [](const auto& item) {
           return item->GetExpressionClass() == duckdb::ExpressionClass::STAR;
         });
}

/// By position, a listed name would show another column's values once the table's columns have moved.
void TieColumns(ViewDefinition& view, const duckdb::QueryNode& query, const std::vector<std::string>& names) {
  if (!SelectsStar(query)) return;
  // As a subquery's repeated names are told apart.
  duckdb::vector<std::string> distinct(names.begin(), names.end());
  duckdb::QueryResult::DeduplicateColumns(distinct);
  for (std::size_t i = 0; i < view.columns.size(); ++i) view.columns[i].source = distinct[i];
}

void Create(Cursor& sql, StatementContext& context, bool replace) {
  const bool if_missing = !replace && sql.Take("if not exists");
  const TableName name = context.Qualify(sql.Path());
  ViewDefinition view = ReadView(sql);
  const ViewQuery query = ParseViewQuery(view.sql, context.current_database());
  if (query.had_bare_names) view.database = context.current_database();

  std::optional<catalog::TableRecord> standing = FindTable(context, name);
  const bool replaces = replace && standing && standing->kind == TableKind::kView;
  if (!replaces && !MayCreate(context, name, if_missing)) return;
  if (replaces) RequireRightToReplace(context, *standing);
  const std::vector<std::string> names = ColumnsOf(context.duckdb(), *query.select->node).names;
  if (replaces) RefuseCycle(context, name, query.sources);
  CheckColumns(view, names);
  TieColumns(view, *query.select->node, names);
  RequireDatabase(context, name.database);

  catalog::Catalog& catalog = context.warehouse().catalog();
  catalog::TableRecord record{.name = name,
                              .kind = TableKind::kView,
                              .definition = view.ToJson(),
                              .author = context.guard().principal()};
  // Each round that fails has lost to another process.
  for (;; standing = catalog.FindTable(name)) {
    if (standing && (!replace || standing->kind != TableKind::kView)) {
      if (!MayCreate(context, name, if_missing)) return;
      continue;
    }
    if (standing) {
      RequireRightToReplace(context, *standing);
    } else if (replaces && !MayCreate(context, name, if_missing)) {
      return;
    }
    record.uuid = standing ? standing->uuid : NewUuid();
    if (standing ? catalog.Redefine(record, standing->definition) : catalog.CreateTable(record)) break;
  }
  context.Report((standing ? "replaced view " : "created view ") + name.ToString());
}

}  // namespace

void define::CreateView(Cursor& sql, StatementContext& context) { Create(sql, context, false); }
void define::ReplaceView(Cursor& sql, StatementContext& context) { Create(sql, context, true); }

}  // namespace tarn::query
