#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tarn::query {

struct StatementText {
  std::string sql;
  int line = 1;  ///< Where it starts in the script.
};

/// Cuts a script at the semicolons outside its strings and comments, and drops empty statements.
std::vector<StatementText> SplitScript(std::string_view script);

/// One statement as DuckDB spells it.
std::string Respell(std::string_view statement);

/// Whether nothing but comments follows the last semicolon, so that a shell may run `script`.
bool IsComplete(std::string_view script);

}  // namespace tarn::query
