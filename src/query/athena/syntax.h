#pragma once

#include "query/dialect.h"

namespace tarn::query::athena {

/// Respells what Athena writes and DuckDB's parser would refuse or misread. Throws kInvalidSql or
/// kUnsupported.
void RespellSyntax(Respelling& sql);

}  // namespace tarn::query::athena
