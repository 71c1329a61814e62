#include "engine/isolated_try.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/function/lambda_functions.hpp>
#include <duckdb/main/config.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>

#include "engine/forgiveness.h"

namespace tarn::engine {
namespace {

using duckdb::BoundFunctionExpression;
using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::FunctionData;
using Bound = duckdb::unique_ptr<Expression>;

/// A TRY whose references are to the function's arguments.
struct Attempt final : FunctionData {
  explicit Attempt(Bound given) : expression(std::move(given)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<Attempt>(expression->Copy());
  }
  bool Equals(const FunctionData& other) const override {
    return expression->Equals(*other.Cast<Attempt>().expression);
  }

  Bound expression;
};

struct Runner final : duckdb::FunctionLocalState {
  Runner(duckdb::ClientContext& context, const Expression& expression) : executor(context, expression) {}
  duckdb::ExpressionExecutor executor;
};

void Run(duckdb::DataChunk& arguments, duckdb::ExpressionState& state, duckdb::Vector& result) {
  duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<Runner>().executor.ExecuteExpression(arguments,
                                                                                                   result);
}

/// A field stays outside with its column, so that the scan reads no more of the struct.
bool IsInput(const Expression& expression) {
  const auto* call = dynamic_cast<const BoundFunctionExpression*>(&expression);
  if (call != nullptr) return call->function.name == "struct_extract" && IsInput(*call->children[0]);
  return expression.GetExpressionClass() == ExpressionClass::BOUND_COLUMN_REF ||
         expression.GetExpressionClass() == ExpressionClass::BOUND_REF;
}

void TakeInputs(Bound& expression, duckdb::vector<Bound>& inputs) {
  if (!IsInput(*expression))
    return duckdb::ExpressionIterator::EnumerateChildren(*expression,
                                                         [&](Bound& child) { TakeInputs(child, inputs); });
  inputs.push_back(std::move(expression));
  expression =
      duckdb::make_uniq<duckdb::BoundReferenceExpression>(inputs.back()->return_type, inputs.size() - 1);
}

Bound Isolated(Bound attempt) {
  const std::string name = attempt->GetName();
  duckdb::vector<Bound> inputs;
  TakeInputs(attempt, inputs);
  const duckdb::LogicalType type = attempt->return_type;
  duckdb::ScalarFunction function("try", {}, type, Run);
  for (const Bound& input : inputs) function.arguments.push_back(input->return_type);
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.init_local_state = [](duckdb::ExpressionState& state, const BoundFunctionExpression& /*call*/,
                                 FunctionData* data) -> duckdb::unique_ptr<duckdb::FunctionLocalState> {
    return duckdb::make_uniq<Runner>(state.GetContext(), *data->Cast<Attempt>().expression);
  };
  // DuckDB compares and copies plans by serializing them, and gives up on this exception.
  function.serialize = [](duckdb::Serializer&, const duckdb::optional_ptr<FunctionData>,
                          const duckdb::ScalarFunction&) {
    throw duckdb::NotImplementedException("TRY cannot be serialized");
  };
  Bound call = duckdb::make_uniq<BoundFunctionExpression>(type, std::move(function), std::move(inputs),
                                                          duckdb::make_uniq<Attempt>(std::move(attempt)));
  call->SetAlias(name);
  return call;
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
