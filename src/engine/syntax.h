#pragma once

#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/expression/star_expression.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/statement/select_statement.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>
#include <span>

// Builds queries as syntax trees, so that no name or value of a user's is ever spliced into SQL text.
namespace tarn::engine {

using Expression = duckdb::unique_ptr<duckdb::ParsedExpression>;
using Expressions = duckdb::vector<Expression>;
using Query = duckdb::unique_ptr<duckdb::SelectStatement>;
using Source = duckdb::unique_ptr<duckdb::TableRef>;

template <typename... Each>
Expressions ListOf(Each... each) {
  Expressions list;
  (list.push_back(std::move(each)), ...);
  return list;
}

inline Expression Constant(duckdb::Value value) {
  return duckdb::make_uniq<duckdb::ConstantExpression>(std::move(value));
}

inline Expression AllColumns() { return duckdb::make_uniq<duckdb::StarExpression>(); }

inline Expression ColumnOf(const std::string& table, const std::string& column) {
  return duckdb::make_uniq<duckdb::ColumnRefExpression>(column, table);
}

inline Expression Named(const std::string& alias, Expression expression) {
  expression->SetAlias(alias);
  return expression;
}

inline Expression Call(const std::string& function, Expressions arguments) {
  return duckdb::make_uniq<duckdb::FunctionExpression>(function, std::move(arguments));
}

template <typename... Each>
Expression Call(const std::string& function, Expression first, Each... rest) {
  return Call(function, ListOf(std::move(first), std::move(rest)...));
}

/// A column, or a field of it at any depth.
inline Expression FieldAt(std::span<const std::string> path) {
  Expression field = duckdb::make_uniq<duckdb::ColumnRefExpression>(path.front());
  for (const std::string& name : path.subspan(1))
    field = Call("struct_extract", std::move(field), Constant(name));
  return field;
}

inline Query Select(Expressions columns, Source from, Expression where = nullptr) {
  auto node = duckdb::make_uniq<duckdb::SelectNode>();
  node->select_list = std::move(columns);
  node->from_table = std::move(from);
  node->where_clause = std::move(where);
  auto query = duckdb::make_uniq<duckdb::SelectStatement>();
  query->node = std::move(node);
  return query;
}

inline Source Subquery(Query query, const std::string& alias, duckdb::vector<std::string> columns = {}) {
  auto source = duckdb::make_uniq<duckdb::SubqueryRef>(std::move(query), alias);
  source->column_name_alias = std::move(columns);
  return source;
}

/// Adds a key after those that `query` was given in this way.
inline void OrderBy(duckdb::SelectStatement& query, Expression key) {
  auto& modifiers = query.node->modifiers;
  if (modifiers.empty()) modifiers.push_back(duckdb::make_uniq<duckdb::OrderModifier>());
  modifiers.back()->Cast<duckdb::OrderModifier>().orders.emplace_back(
      duckdb::OrderType::ASCENDING, duckdb::OrderByNullType::NULLS_LAST, std::move(key));
}

}  // namespace tarn::engine
