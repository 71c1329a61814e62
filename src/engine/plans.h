#pragma once

#include <duckdb/function/function_binder.hpp>
#include <duckdb/function/scalar/struct_utils.hpp>
#include <duckdb/main/config.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>
#include <optional>
#include <string>

// For the passes that read and rewrite DuckDB's bound plans.
namespace tarn::engine {

/// Passes run in the order in which they were added.
inline void BeforeOptimiser(duckdb::DatabaseInstance& database, duckdb::pre_optimize_function_t pass) {
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = pass;
  duckdb::OptimizerExtension::Register(duckdb::DBConfig::GetConfig(database), std::move(extension));
}

inline void AfterOptimiser(duckdb::DatabaseInstance& database, duckdb::optimize_function_t pass) {
  duckdb::OptimizerExtension extension;
  extension.optimize_function = pass;
  duckdb::OptimizerExtension::Register(duckdb::DBConfig::GetConfig(database), std::move(extension));
}

using Rewrite = void (*)(duckdb::unique_ptr<duckdb::Expression>&);

/// Operands come before what is made of them.
inline void RewriteEach(duckdb::unique_ptr<duckdb::Expression>& expression, Rewrite rewrite) {
  duckdb::ExpressionIterator::EnumerateChildren(
      *expression, [&](duckdb::unique_ptr<duckdb::Expression>& child) { RewriteEach(child, rewrite); });
  rewrite(expression);
}

inline void RewriteEach(duckdb::LogicalOperator& plan, Rewrite rewrite) {
  for (auto& child : plan.children) RewriteEach(*child, rewrite);
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(
      plan, [&](duckdb::unique_ptr<duckdb::Expression>* expression) { RewriteEach(*expression, rewrite); });
}

/// If it takes a member of the struct that is its first operand, that member's position.
inline std::optional<duckdb::idx_t> MemberTaken(const duckdb::Expression& expression) {
  if (expression.GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION) return std::nullopt;
  const auto& call = expression.Cast<duckdb::BoundFunctionExpression>();
  if ((call.function.name != "struct_extract" && call.function.name != "array_extract") ||
      call.children[0]->return_type.id() != duckdb::LogicalTypeId::STRUCT)
    return std::nullopt;
  return call.bind_info->Cast<duckdb::StructExtractBindData>().index;
}

inline duckdb::unique_ptr<duckdb::LogicalOperator> Project(
    duckdb::idx_t table_index, duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> columns,
    duckdb::unique_ptr<duckdb::LogicalOperator> input) {
  auto projection = duckdb::make_uniq<duckdb::LogicalProjection>(table_index, std::move(columns));
  projection->children.push_back(std::move(input));
  return projection;
}

/// Of one of DuckDB's own scalar functions.
inline duckdb::unique_ptr<duckdb::Expression> BindCall(
    duckdb::Binder& binder, const std::string& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> arguments) {
  duckdb::ErrorData error;
  auto call = duckdb::FunctionBinder(binder).BindScalarFunction(DEFAULT_SCHEMA, function,
                                                                std::move(arguments), error);
  if (!call) error.Throw();
  return call;
}

}  // namespace tarn::engine
