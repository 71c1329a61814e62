#include "engine/isolated_try.h"

#include <duckdb/function/lambda_functions.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>

#include "engine/enclosed.h"
#include "engine/forgiveness.h"
#include "engine/plans.h"

namespace tarn::engine {
namespace {

using duckdb::BoundFunctionExpression;
using duckdb::Expression;
using Bound = duckdb::unique_ptr<Expression>;

void Run(duckdb::DataChunk& arguments, duckdb::ExpressionState& state, duckdb::Vector& result) {
  duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<Enclosed>().executor.ExecuteExpression(
      arguments, result);
}

Bound Isolated(Bound attempt) {
  duckdb::ScalarFunction function("try", {}, attempt->return_type, Run);
  function.init_local_state = Enclosed::Make<Enclosed>;
  return Enclose(std::move(attempt), std::move(function));
}

void Isolate(Bound& expression) {
  if (auto* call = dynamic_cast<BoundFunctionExpression*>(expression.get())) {
    auto* lambda = dynamic_cast<duckdb::ListLambdaBindData*>(call->bind_info.get());
    if (lambda != nullptr && lambda->lambda_expr) RewriteEach(lambda->lambda_expr, Isolate);
  }
  if (expression->GetExpressionType() == duckdb::ExpressionType::OPERATOR_TRY && !expression->IsFoldable())
    expression = Isolated(std::move(expression));
}

}  // namespace

void IsolateTries(duckdb::DatabaseInstance& database) {
  BeforeOptimiser(database, [](duckdb::OptimizerExtensionInput& input,
                               duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
    Forgive(input.context, *plan);
    RewriteEach(*plan, Isolate);
  });
}

}  // namespace tarn::engine
