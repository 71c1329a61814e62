#include "query/define/view_query.h"

#include <duckdb/parser/expression/subquery_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/query_node/recursive_cte_node.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/query_node/set_operation_node.hpp>
#include <duckdb/parser/tableref/basetableref.hpp>
#include <duckdb/parser/tableref/joinref.hpp>
#include <duckdb/parser/tableref/pivotref.hpp>
#include <duckdb/parser/tableref/showref.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>

#include "query/parse.h"

namespace tarn::query {
namespace {

using duckdb::ParsedExpressionIterator;
using duckdb::QueryNodeType;
using duckdb::TableReferenceType;
using Expression = duckdb::unique_ptr<duckdb::ParsedExpression>;

/// DuckDB's own walk does not tell which WITH clauses are in scope.
class Qualifier {
 public:
  Qualifier(ViewQuery& query, std::string database) : query_(query), database_(std::move(database)) {}

  void Visit(duckdb::QueryNode& node) {
    const duckdb::case_insensitive_set_t outer = ctes_;
    for (auto& [name, cte] : node.cte_map.map) {
      Visit(*cte->query->node);
      ctes_.insert(name);
    }
    if (node.type == QueryNodeType::SELECT_NODE) {
      VisitSelect(node.Cast<duckdb::SelectNode>());
    } else if (node.type == QueryNodeType::SET_OPERATION_NODE) {
      for (auto& child : node.Cast<duckdb::SetOperationNode>().children) Visit(*child);
    } else if (node.type == QueryNodeType::RECURSIVE_CTE_NODE) {
      auto& recursive = node.Cast<duckdb::RecursiveCTENode>();
      Visit(*recursive.left);
      ctes_.insert(recursive.ctename);
      Visit(*recursive.right);
    }
    ParsedExpressionIterator::EnumerateQueryNodeModifiers(node, [&](Expression& child) { Visit(child); });
    ctes_ = outer;
  }

 private:
  void VisitSelect(duckdb::SelectNode& select) {
    for (Expression& item : select.select_list) Visit(item);
    for (Expression& item : select.groups.group_expressions) Visit(item);
    for (Expression* clause : {&select.where_clause, &select.having, &select.qualify}) Visit(*clause);
    Visit(*select.from_table);
  }

  void Visit(Expression& expression) {
    if (!expression) return;
    if (expression->GetExpressionClass() == duckdb::ExpressionClass::SUBQUERY)
      Visit(*expression->Cast<duckdb::SubqueryExpression>().subquery->node);
    ParsedExpressionIterator::EnumerateChildren(*expression, [&](Expression& child) { Visit(child); });
  }

  void Visit(duckdb::TableRef& ref) {
    if (ref.type == TableReferenceType::BASE_TABLE) {
      Qualify(ref.Cast<duckdb::BaseTableRef>());
    } else if (ref.type == TableReferenceType::SUBQUERY) {
      Visit(*ref.Cast<duckdb::SubqueryRef>().subquery->node);
    } else if (ref.type == TableReferenceType::JOIN) {
      auto& join = ref.Cast<duckdb::JoinRef>();
      Visit(*join.left);
      Visit(*join.right);
      Visit(join.condition);
    } else if (ref.type == TableReferenceType::PIVOT) {
      auto& pivot = ref.Cast<duckdb::PivotRef>();
      Visit(*pivot.source);
      for (Expression& aggregate : pivot.aggregates) Visit(aggregate);
    } else if (ref.type == TableReferenceType::SHOW_REF) {
      if (const auto& shown = ref.Cast<duckdb::ShowRef>().query) Visit(*shown);
    } else {
      ParsedExpressionIterator::EnumerateTableRefChildren(ref, [&](Expression& child) { Visit(child); });
    }
  }

  void Qualify(duckdb::BaseTableRef& table) {
    if (table.schema_name.empty()) {
      if (ctes_.contains(table.table_name)) return;
      table.catalog_name = "tarn";
      table.schema_name = database_;
      query_.had_bare_names = true;
    }
    query_.sources.push_back({table.schema_name, table.table_name});
  }

  ViewQuery& query_;
  std::string database_;
  duckdb::case_insensitive_set_t ctes_;
};

}  // namespace

ViewQuery ParseViewQuery(const std::string& sql, const std::string& database) {
  ViewQuery query{ParseQuery(sql)};
  Qualifier(query, database).Visit(*query.select->node);
  return query;
}

}  // namespace tarn::query
