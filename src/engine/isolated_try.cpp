#include "engine/isolated_try.h"

#include <duckdb/function/lambda_functions.hpp>
#include <duckdb/main/config.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>

#include "engine/enclosed.h"
#include "engine/forgiveness.h"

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
  duckdb::ExpressionIterator::EnumerateChildren(*expression, [](Bound& child) { Isolate(child); });
  if (auto* call = dynamic_cast<BoundFunctionExpression*>(expression.get())) {
    auto* lambda = dynamic_cast<duckdb::ListLambdaBindData*>(call->bind_info.get());
    if (lambda != nullptr && lambda->lambda_expr) Isolate(lambda->lambda_expr);
  }
  if (expression->GetExpressionType() == duckdb::ExpressionType::OPERATOR_TRY && !expression->IsFoldable())
    expression = Isolated(std::move(expression));
}

void Isolate(duckdb::LogicalOperator& step) {
  for (auto& child : step.children) Isolate(*child);
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(step, [](Bound* expression) { Isolate(*expression); });
}

}  // namespace

void IsolateTries(duckdb::DatabaseInstance& database) {
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = [](duckdb::OptimizerExtensionInput& input,
                                       duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
    Forgive(input.context, *plan);
    Isolate(*plan);
  };
  duckdb::OptimizerExtension::Register(duckdb::DBConfig::GetConfig(database), std::move(extension));
}

}  // namespace tarn::engine
