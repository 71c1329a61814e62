#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "query/dialect.h"

namespace tarn::query {

struct StatementText {
  std::string sql;
  int line = 1;  ///< Where it starts in the script.
};

/// Cuts a script at the semicolons outside its strings and comments, and drops empty statements. In
/// CREATE EXTERNAL TABLE, a quote that a backslash escapes, as in Hive, becomes a doubled one.
std::vector<StatementText> SplitScript(std::string_view script);

/// One statement as DuckDB spells it.
Respelled Respell(std::string_view statement);

/// Whether nothing but comments follows the last semicolon, so that a shell may run `script`.
bool IsComplete(std::string_view script);

}  // namespace tarn::query
