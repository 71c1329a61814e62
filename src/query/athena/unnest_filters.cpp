// To join a row with the elements of its own array, DuckDB first numbers the rows, and then moves no
// condition past the numbering. So a query with UNNEST would skip no file. The numbers only tell rows apart,
// and a condition may as well come before them.

#include <algorithm>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_filter.hpp>
#include <duckdb/planner/operator/logical_join.hpp>

#include "engine/plans.h"
#include "query/athena/function_list.h"

namespace tarn::query::athena {
namespace {

using duckdb::LogicalOperator;
using enum duckdb::LogicalOperatorType;

/// Whether a condition on the first input's columns keeps the same rows before `step` as after it.
bool LetsFiltersPass(LogicalOperator& step) {
  using enum duckdb::JoinType;
  if (step.type == LOGICAL_CROSS_PRODUCT || step.type == LOGICAL_FILTER) return true;
  if (step.type != LOGICAL_DELIM_JOIN && step.type != LOGICAL_COMPARISON_JOIN) return false;
  const duckdb::JoinType join = step.Cast<duckdb::LogicalJoin>().join_type;
  return join == INNER || join == LEFT || join == MARK || join == SINGLE;
}

bool Provides(LogicalOperator& step, const duckdb::Expression& condition) {
  const auto columns = step.GetColumnBindings();
  bool all = true;
  duckdb::ExpressionIterator::VisitExpression<duckdb::BoundColumnRefExpression>(
      condition, [&](const duckdb::BoundColumnRefExpression& column) {
        all = all && std::ranges::find(columns, column.binding) != columns.end();
      });
  return all;
}

/// The lowest numbering under `filter` that `condition` may come before, or null.
LogicalOperator* FindNumbering(LogicalOperator& filter, const duckdb::Expression& condition) {
  LogicalOperator* found = nullptr;
  for (LogicalOperator* step = &filter; LetsFiltersPass(*step);) {
    const bool lateral = step->type == LOGICAL_DELIM_JOIN;
    step = step->children[0].get();
    if (!lateral || step->type != LOGICAL_WINDOW || step->expressions[0]->GetAlias() != "delim_index")
      continue;
    if (!Provides(*step->children[0], condition)) break;
    found = step;
    step = step->children[0].get();
  }
  return found;
}

void LowerFilters(LogicalOperator& step) {
  for (auto& child : step.children) LowerFilters(*child);
  if (step.type != LOGICAL_FILTER) return;
  for (auto& condition : step.expressions) {
    LogicalOperator* numbering = condition->IsVolatile() ? nullptr : FindNumbering(step, *condition);
    if (numbering == nullptr) continue;
    auto& input = numbering->children[0];
    if (input->type != LOGICAL_FILTER) {
      auto filter = duckdb::make_uniq<duckdb::LogicalFilter>();
      filter->children.push_back(std::move(input));
      input = std::move(filter);
    }
    input->expressions.push_back(std::move(condition));
    condition = duckdb::make_uniq<duckdb::BoundConstantExpression>(duckdb::Value::BOOLEAN(true));
  }
}

}  // namespace

void FilterBeforeUnnest(duckdb::DatabaseInstance& database) {
  engine::BeforeOptimiser(database, [](duckdb::OptimizerExtensionInput& /*input*/,
                                       duckdb::unique_ptr<LogicalOperator>& plan) { LowerFilters(*plan); });
}

}  // namespace tarn::query::athena
