#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tarn::query::athena {

/// The schema of DuckDB's `system` catalog that holds our functions.
inline constexpr const char* kSchema = "athena";

/// The DuckDB expression that a call of Athena's function `name` stands for, or nothing if the call is
/// DuckDB's own. Throws kInvalidSql if Athena's takes another number of arguments and DuckDB has none.
///
///   $1                  An argument. Each occurs at most once, so that it is evaluated once.
///   athena.f(...)       One of our functions.
///   aggregate.f(...)    The call that takes over DISTINCT, FILTER, ORDER BY and OVER.
///   apply($2, v.a, ...) The body of a lambda argument, with these for its parameters.
///   v, w                The only names for the parameters of a rule's own lambdas.
std::optional<std::string> FindRule(std::string_view name, std::size_t arguments);

/// Of the functions that have a rule, sorted.
std::vector<std::string> FunctionNames();

}  // namespace tarn::query::athena
