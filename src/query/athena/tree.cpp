#include "query/athena/tree.h"

#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/subquery_expression.hpp>
#include <duckdb/parser/parsed_data/create_type_info.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/query_node/list.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/parser/statement/delete_statement.hpp>
#include <duckdb/parser/statement/explain_statement.hpp>
#include <duckdb/parser/statement/insert_statement.hpp>
#include <duckdb/parser/statement/merge_into_statement.hpp>
#include <duckdb/parser/statement/multi_statement.hpp>
#include <duckdb/parser/statement/update_statement.hpp>
#include <duckdb/parser/tableref/list.hpp>

namespace tarn::query::athena {

struct Walker::Parts {
  Walker& walker;

  template <typename... Each>
  void All(Each&... parts) {
    (Visit(parts), ...);
  }
  template <typename Part>
  void Visit(duckdb::vector<Part>& parts) {
    for (Part& part : parts) Visit(part);
  }
  template <typename Part>
  void Visit(duckdb::unique_ptr<Part>& part) {
    if (part) Visit(*part);
  }

  void Visit(Node& expression) { walker.Walk(expression); }
  void Visit(duckdb::SelectStatement& select) { Visit(select.node); }
  void Visit(duckdb::AtClause& at) { Visit(at.ExpressionMutable()); }
  void Visit(duckdb::UpdateSetInfo& set) { All(set.condition, set.expressions); }
  void Visit(duckdb::OnConflictInfo& conflict) { All(conflict.set_info, conflict.condition); }
  void Visit(duckdb::MergeIntoAction& action) {
    All(action.condition, action.update_info, action.expressions);
  }
  void Visit(duckdb::PivotColumn& column) { All(column.pivot_expressions, column.entries, column.subquery); }
  void Visit(duckdb::PivotColumnEntry& entry) { Visit(entry.expr); }
  void Visit(duckdb::CommonTableExpressionMap& tables) {
    for (auto& [name, table] : tables.map) {
      All(table->query, table->key_targets);
      walker.with_names_.insert(name);
    }
  }

  void Visit(duckdb::QueryNode& query) {
    const duckdb::case_insensitive_set_t outer = walker.with_names_;
    Visit(query.cte_map);
    duckdb::ParsedExpressionIterator::EnumerateQueryNodeModifiers(query, [&](Node& child) { Visit(child); });
    if (query.type == duckdb::QueryNodeType::SELECT_NODE) {
      auto& select = query.Cast<duckdb::SelectNode>();
      for (Node& column : select.select_list) walker.WalkColumn(column);
      All(select.from_table, select.where_clause, select.groups.group_expressions, select.having,
          select.qualify);
    } else if (query.type == duckdb::QueryNodeType::SET_OPERATION_NODE) {
      Visit(query.Cast<duckdb::SetOperationNode>().children);
    } else if (query.type == duckdb::QueryNodeType::RECURSIVE_CTE_NODE) {
      auto& recursive = query.Cast<duckdb::RecursiveCTENode>();
      Visit(recursive.left);
      walker.with_names_.insert(recursive.ctename);
      All(recursive.right, recursive.key_targets);
    }
    walker.with_names_ = outer;
  }

  void Visit(duckdb::PivotRef& pivot) {
    All(pivot.source, pivot.pivots);
    // A lone aggregate is left out of the columns' names, unless it has an alias.
    for (Node& aggregate : pivot.aggregates)
      pivot.aggregates.size() > 1 ? walker.WalkColumn(aggregate) : Visit(aggregate);
  }

  void Visit(TableNode& table) {
    if (!table) return;
    using enum duckdb::TableReferenceType;
    switch (table->type) {
      case BASE_TABLE:
        Visit(table->Cast<duckdb::BaseTableRef>().at_clause);
        break;
      case EXPRESSION_LIST:
        Visit(table->Cast<duckdb::ExpressionListRef>().values);
        break;
      case JOIN: {
        auto& join = table->Cast<duckdb::JoinRef>();
        All(join.left, join.right, join.condition);
        break;
      }
      case PIVOT:
        Visit(table->Cast<duckdb::PivotRef>());
        break;
      case SHOW_REF:
        Visit(table->Cast<duckdb::ShowRef>().query);
        break;
      case SUBQUERY:
        Visit(table->Cast<duckdb::SubqueryRef>().subquery);
        break;
      case TABLE_FUNCTION: {
        // Its own name is not a scalar function's.
        auto& call = table->Cast<duckdb::TableFunctionRef>();
        duckdb::ParsedExpressionIterator::EnumerateChildren(*call.function,
                                                            [&](Node& child) { Visit(child); });
        Visit(call.subquery);
        break;
      }
      default:
        break;
    }
    walker.Leave(table);
  }

  void Visit(duckdb::SQLStatement& statement) {
    using enum duckdb::StatementType;
    switch (statement.type) {
      case SELECT_STATEMENT:
        return Visit(statement.Cast<duckdb::SelectStatement>());
      case EXPLAIN_STATEMENT:
        return Visit(statement.Cast<duckdb::ExplainStatement>().stmt);
      case MULTI_STATEMENT:
        return Visit(statement.Cast<duckdb::MultiStatement>().statements);
      case CREATE_STATEMENT: {
        // A PIVOT finds its columns with one.
        duckdb::CreateInfo& info = *statement.Cast<duckdb::CreateStatement>().info;
        if (info.type == duckdb::CatalogType::TYPE_ENTRY) Visit(info.Cast<duckdb::CreateTypeInfo>().query);
        return;
      }
      case INSERT_STATEMENT: {
        auto& insert = statement.Cast<duckdb::InsertStatement>();
        return All(insert.cte_map, insert.select_statement, insert.on_conflict_info, insert.returning_list);
      }
      case UPDATE_STATEMENT: {
        auto& update = statement.Cast<duckdb::UpdateStatement>();
        return All(update.cte_map, update.table, update.from_table, update.set_info, update.returning_list);
      }
      case DELETE_STATEMENT: {
        auto& erase = statement.Cast<duckdb::DeleteStatement>();
        return All(erase.cte_map, erase.table, erase.using_clauses, erase.condition, erase.returning_list);
      }
      case MERGE_INTO_STATEMENT: {
        auto& merge = statement.Cast<duckdb::MergeIntoStatement>();
        Visit(merge.cte_map);
        for (auto& [when, actions] : merge.actions) Visit(actions);
        return All(merge.target, merge.source, merge.join_condition, merge.returning_list);
      }
      default:
        return;
    }
  }
};

void Walker::Walk(duckdb::SQLStatement& statement) { Parts{*this}.Visit(statement); }

void Walker::Walk(Node& expression) {
  if (!expression) return;
  Enter(expression);
  duckdb::ParsedExpressionIterator::EnumerateChildren(*expression, [&](Node& child) { Walk(child); });
  if (expression->GetExpressionClass() == duckdb::ExpressionClass::SUBQUERY)
    Parts{*this}.Visit(expression->Cast<duckdb::SubqueryExpression>().subquery);
  Leave(expression);
}

duckdb::FunctionExpression* AsCall(duckdb::ParsedExpression& expression) {
  if (expression.GetExpressionClass() != duckdb::ExpressionClass::FUNCTION) return nullptr;
  auto& call = expression.Cast<duckdb::FunctionExpression>();
  // The parser puts what has a syntax of its own, such as EXTRACT, in the default schema.
  return call.catalog.empty() && (call.schema.empty() || call.schema == DEFAULT_SCHEMA) ? &call : nullptr;
}

duckdb::FunctionExpression* AsCall(duckdb::ParsedExpression& expression, std::string_view name,
                                   std::size_t arguments) {
  duckdb::FunctionExpression* call = AsCall(expression);
  return call != nullptr && call->function_name == name && call->children.size() == arguments ? call
                                                                                              : nullptr;
}

const std::string* AsText(const duckdb::ParsedExpression& expression) {
  if (expression.GetExpressionClass() != duckdb::ExpressionClass::CONSTANT) return nullptr;
  const duckdb::Value& value = expression.Cast<duckdb::ConstantExpression>().value;
  return !value.IsNull() && value.type() == duckdb::LogicalType::VARCHAR ? &duckdb::StringValue::Get(value)
                                                                         : nullptr;
}

Node MakeConstant(duckdb::Value value) {
  return duckdb::make_uniq<duckdb::ConstantExpression>(std::move(value));
}

void Replace(Node& expression, Node replacement) {
  replacement->SetAlias(expression->GetAlias());
  if (!replacement->GetQueryLocation().IsValid())
    replacement->SetQueryLocation(expression->GetQueryLocation());
  expression = std::move(replacement);
}

}  // namespace tarn::query::athena
