#include "engine/optimiser_faults.h"

#include <algorithm>
#include <duckdb/main/config.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/bound_comparison_expression.hpp>
#include <duckdb/planner/expression/bound_conjunction_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_window_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>

namespace tarn::engine {
namespace {

using duckdb::Expression;
using duckdb::ExpressionClass;
using Bound = duckdb::unique_ptr<Expression>;

bool TruncatesTime(const Expression& value) {
  if (value.GetExpressionClass() != ExpressionClass::BOUND_FUNCTION || value.IsVolatile()) return false;
  const std::string& name = value.Cast<duckdb::BoundFunctionExpression>().function.name;
  return name == "date_trunc" || name == "datetrunc";
}

/// DuckDB makes a constant of `date_trunc('day', ts) = noon`, also for a NULL. As two bounds it comes out
/// right, and still skips files.
void EqualityAsBounds(Bound& expression) {
  using enum duckdb::ExpressionType;
  const bool equal = expression->GetExpressionType() == COMPARE_EQUAL;
  if (expression->GetExpressionClass() != ExpressionClass::BOUND_COMPARISON ||
      (!equal && expression->GetExpressionType() != COMPARE_NOTEQUAL))
    return;
  const auto& test = expression->Cast<duckdb::BoundComparisonExpression>();
  if (!(TruncatesTime(*test.left) && test.right->IsFoldable()) &&
      !(TruncatesTime(*test.right) && test.left->IsFoldable()))
    return;
  const auto bound = [&](duckdb::ExpressionType comparison) {
    return duckdb::make_uniq<duckdb::BoundComparisonExpression>(comparison, test.left->Copy(),
                                                                test.right->Copy());
  };
  Bound bounds = duckdb::make_uniq<duckdb::BoundConjunctionExpression>(
      equal ? CONJUNCTION_AND : CONJUNCTION_OR,
      bound(equal ? COMPARE_GREATERTHANOREQUALTO : COMPARE_GREATERTHAN),
      bound(equal ? COMPARE_LESSTHANOREQUALTO : COMPARE_LESSTHAN));
  bounds->SetAlias(expression->GetAlias());
  expression = std::move(bounds);
}

/// DuckDB takes PARTITION BY a, a for the same as PARTITION BY a, b.
void DropRepeatedKeys(Bound& expression) {
  if (expression->GetExpressionClass() != ExpressionClass::BOUND_WINDOW) return;
  auto& window = expression->Cast<duckdb::BoundWindowExpression>();
  auto& keys = window.partitions;
  for (auto place = std::ssize(keys) - 1; place > 0; --place) {
    const auto same = [&](const Bound& earlier) { return earlier->Equals(*keys[place]); };
    if (keys[place]->IsVolatile() || std::none_of(keys.begin(), keys.begin() + place, same)) continue;
    keys.erase(keys.begin() + place);
    if (!window.partitions_stats.empty())
      window.partitions_stats.erase(window.partitions_stats.begin() + place);
  }
}

void Mend(Bound& expression, void (*mend)(Bound&)) {
  duckdb::ExpressionIterator::EnumerateChildren(*expression, [&](Bound& child) { Mend(child, mend); });
  mend(expression);
}

void Mend(duckdb::LogicalOperator& step, void (*mend)(Bound&)) {
  for (auto& child : step.children) Mend(*child, mend);
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(step,
                                                       [&](Bound* expression) { Mend(*expression, mend); });
}

}  // namespace

void AvoidOptimiserFaults(duckdb::DBConfig& config) {
  using enum duckdb::OptimizerType;
  config.options.disabled_optimizers = {TOP_N_WINDOW_ELIMINATION, JOIN_ELIMINATION, WINDOW_SELF_JOIN};

  using Plan = duckdb::unique_ptr<duckdb::LogicalOperator>;
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = [](duckdb::OptimizerExtensionInput& /*input*/, Plan& plan) {
    Mend(*plan, EqualityAsBounds);
    Mend(*plan, DropRepeatedKeys);
  };
  // Keys that a join equates become one.
  extension.optimize_function = [](duckdb::OptimizerExtensionInput& /*input*/, Plan& plan) {
    Mend(*plan, DropRepeatedKeys);
  };
  duckdb::OptimizerExtension::Register(config, std::move(extension));
}

}  // namespace tarn::engine
