#pragma once

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/function/scalar_function.hpp>

// A function of ours that stands for a whole expression, and so decides on which rows that runs.
namespace tarn::engine {

/// The distinct columns and fields that an expression reads.
std::vector<const duckdb::Expression*> InputsOf(const duckdb::Expression& expression);

/// A call of `function` in place of `expression`, whose inputs become its arguments.
duckdb::unique_ptr<duckdb::Expression> Enclose(duckdb::unique_ptr<duckdb::Expression> expression,
                                               duckdb::ScalarFunction function);

/// What a thread keeps for such a call. `Make` is the function's `init_local_state`.
struct Enclosed : duckdb::FunctionLocalState {
  Enclosed(duckdb::ExpressionState& state, duckdb::FunctionData& data);

  template <typename State>
  static duckdb::unique_ptr<duckdb::FunctionLocalState> Make(duckdb::ExpressionState& state,
                                                             const duckdb::BoundFunctionExpression& /*call*/,
                                                             duckdb::FunctionData* data) {
    return duckdb::make_uniq<State>(state, *data);
  }

  /// Runs the expression on a chunk of the call's arguments.
  duckdb::ExpressionExecutor executor;
};

}  // namespace tarn::engine
