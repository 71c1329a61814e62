#pragma once

#include <string>

#include "query/athena/tree.h"

namespace tarn::query::athena {

/// Replaces `expression` by `rule`, which is written as rules.h says. `arguments` may be taken from it.
void Expand(Node& expression, const std::string& rule, Nodes arguments);

/// DuckDB takes `x.field` in the body of `x -> ...` for a field of the column x, if there is one. This makes
/// it the parameter's in each lambda that `call` is given.
void BindLambdaFields(duckdb::FunctionExpression& call);

}  // namespace tarn::query::athena
