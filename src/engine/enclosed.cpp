#include "engine/enclosed.h"

#include <algorithm>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>

namespace tarn::engine {
namespace {

using duckdb::BoundFunctionExpression;
using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionIterator;
using duckdb::FunctionData;
using Bound = duckdb::unique_ptr<Expression>;

/// An expression whose references are to the function's arguments.
struct Body final : FunctionData {
  explicit Body(Bound given) : expression(std::move(given)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<Body>(expression->Copy());
  }
  bool Equals(const FunctionData& other) const override {
    return expression->Equals(*other.Cast<Body>().expression);
  }

  Bound expression;
};

/// A field stays outside with its column, so that the scan reads no more of the struct.
bool IsInput(const Expression& expression) {
  const auto* call = dynamic_cast<const BoundFunctionExpression*>(&expression);
  if (call != nullptr) return call->function.name == "struct_extract" && IsInput(*call->children[0]);
  return expression.GetExpressionClass() == ExpressionClass::BOUND_COLUMN_REF ||
         expression.GetExpressionClass() == ExpressionClass::BOUND_REF;
}

template <typename Inputs>
std::size_t PlaceAmong(const Inputs& inputs, const Expression& input) {
  return std::ranges::find_if(inputs, [&](const auto& known) { return known->Equals(input); }) -
         inputs.begin();
}

void FindInputs(const Expression& expression, std::vector<const Expression*>& inputs) {
  if (!IsInput(expression))
    return ExpressionIterator::EnumerateChildren(expression,
                                                 [&](const Expression& child) { FindInputs(child, inputs); });
  if (PlaceAmong(inputs, expression) == inputs.size()) inputs.push_back(&expression);
}

void TakeInputs(Bound& expression, duckdb::vector<Bound>& inputs) {
  if (!IsInput(*expression))
    return ExpressionIterator::EnumerateChildren(*expression,
                                                 [&](Bound& child) { TakeInputs(child, inputs); });
  const std::size_t place = PlaceAmong(inputs, *expression);
  // A failed cast's error quotes it.
  const std::string alias = expression->GetAlias();
  if (place == inputs.size()) inputs.push_back(std::move(expression));
  expression = duckdb::make_uniq<duckdb::BoundReferenceExpression>(alias, inputs[place]->return_type, place);
}

}  // namespace

std::vector<const Expression*> InputsOf(const Expression& expression) {
  std::vector<const Expression*> inputs;
  FindInputs(expression, inputs);
  return inputs;
}

Bound Enclose(Bound expression, duckdb::ScalarFunction function) {
  const std::string name = expression->GetName();
  const duckdb::LogicalType type = expression->return_type;
  duckdb::vector<Bound> inputs;
  TakeInputs(expression, inputs);
  for (const Bound& input : inputs) function.arguments.push_back(input->return_type);
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  // DuckDB compares and copies plans by serializing them, and gives up on this exception.
  function.serialize = [](duckdb::Serializer&, const duckdb::optional_ptr<FunctionData>,
                          const duckdb::ScalarFunction& call) {
    throw duckdb::NotImplementedException("%s cannot be serialized", call.name);
  };
  Bound call = duckdb::make_uniq<BoundFunctionExpression>(type, std::move(function), std::move(inputs),
                                                          duckdb::make_uniq<Body>(std::move(expression)));
  call->SetAlias(name);
  return call;
}

Enclosed::Enclosed(duckdb::ExpressionState& state, FunctionData& data)
    : executor(state.GetContext(), *data.Cast<Body>().expression) {}

}  // namespace tarn::engine
