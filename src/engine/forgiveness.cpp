#include "engine/forgiveness.h"

#include <duckdb/function/lambda_functions.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>

namespace tarn::engine {
namespace {

using Bound = duckdb::unique_ptr<duckdb::Expression>;

constexpr const char* kStateKey = "tarn_forgiveness";

void ForgiveEach(Bound& expression) {
  // What fails on every row is the query's mistake, and constants prune files.
  if (expression->IsFoldable()) return;
  duckdb::ExpressionIterator::EnumerateChildren(*expression, [](Bound& child) { ForgiveEach(child); });
  if (auto* cast = dynamic_cast<duckdb::BoundCastExpression*>(expression.get())) cast->try_cast = true;
  auto* call = dynamic_cast<duckdb::BoundFunctionExpression*>(expression.get());
  // These cannot fail, and tell the scan which fields it needs.
  if (call == nullptr || call->function.name.starts_with("struct_")) return;
  auto* lambda = dynamic_cast<duckdb::ListLambdaBindData*>(call->bind_info.get());
  if (lambda != nullptr && lambda->lambda_expr) ForgiveEach(lambda->lambda_expr);
  if (call->function.name == "error") {
    expression = duckdb::make_uniq<duckdb::BoundConstantExpression>(duckdb::Value(call->return_type));
  } else if (!call->IsVolatile()) {
    auto attempt = duckdb::make_uniq<duckdb::BoundOperatorExpression>(duckdb::ExpressionType::OPERATOR_TRY,
                                                                      call->return_type);
    attempt->children.push_back(std::move(expression));
    expression = std::move(attempt);
  }
}

void ForgiveEach(duckdb::LogicalOperator& step) {
  for (auto& child : step.children) ForgiveEach(*child);
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(step, [](Bound* each) { ForgiveEach(*each); });
}

}  // namespace

Forgiveness::Forgiveness(duckdb::ClientContext& context) : context_(context) {
  context_.registered_state->GetOrCreate<duckdb::ClientContextState>(kStateKey);
}

// NOLINTNEXTLINE(bugprone-exception-escape): only for a null pointer, which the constructor has ruled out.
Forgiveness::~Forgiveness() { context_.registered_state->Remove(kStateKey); }

void Forgive(duckdb::ClientContext& context, duckdb::LogicalOperator& plan) {
  if (context.registered_state->Get<duckdb::ClientContextState>(kStateKey)) ForgiveEach(plan);
}

}  // namespace tarn::engine
