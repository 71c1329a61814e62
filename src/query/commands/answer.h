#pragma once

#include "query/commands/context.h"
#include "query/parse.h"

namespace tarn::query {

/// A query that gives these rows, so that they print and export like any others.
StatementPtr AnswerQuery(const std::vector<std::string>& columns, const std::vector<std::vector<Cell>>& rows);

}  // namespace tarn::query
