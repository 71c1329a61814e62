#include "engine/optimiser_faults.h"

#include <algorithm>
#include <duckdb/planner/expression/bound_comparison_expression.hpp>
#include <duckdb/planner/expression/bound_conjunction_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_window_expression.hpp>

#include "engine/plans.h"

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

}  // namespace

void AvoidOptimiserFaults(duckdb::DatabaseInstance& database) {
  using enum duckdb::OptimizerType;
  duckdb::DBConfig::GetConfig(database).options.disabled_optimizers = {TOP_N_WINDOW_ELIMINATION,
                                                                       JOIN_ELIMINATION, WINDOW_SELF_JOIN};

  using Plan = duckdb::unique_ptr<duckdb::LogicalOperator>;
  BeforeOptimiser(database, [](duckdb::OptimizerExtensionInput& /*input*/, Plan& plan) {
    RewriteEach(*plan, EqualityAsBounds);
    RewriteEach(*plan, DropRepeatedKeys);
  });
  // Keys that a join equates become one.
  AfterOptimiser(database, [](duckdb::OptimizerExtensionInput& /*input*/, Plan& plan) {
    RewriteEach(*plan, DropRepeatedKeys);
  });
}

}  // namespace tarn::engine
