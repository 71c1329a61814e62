#pragma once

#include <duckdb/function/function_binder.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>
#include <string>

// Parts of the bound plans that replace a scan which cannot run.

namespace tarn::query {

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

}  // namespace tarn::query
