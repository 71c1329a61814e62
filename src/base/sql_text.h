#pragma once

#include <string>
#include <string_view>

// The standard's quoting, which DuckDB, Trino, PostgreSQL and SQLite share.
namespace tarn {

inline std::string Enclosed(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

inline std::string SqlIdentifier(std::string_view name) { return Enclosed(name, '"'); }
inline std::string SqlString(std::string_view text) { return Enclosed(text, '\''); }

}  // namespace tarn
