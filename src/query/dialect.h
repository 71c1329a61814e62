#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tarn::query {

struct Token {
  enum class Kind : std::uint8_t { kName, kReservedWord, kLiteral, kSymbol };

  Kind kind = Kind::kSymbol;
  std::size_t start = 0;
  /// A keyword in lower case, or a symbol. Empty for the rest.
  std::string text;
};

/// The statement that has `tokens` and ends where `script` does, as DuckDB spells it. It adds SHOW COLUMNS,
/// SHOW TABLES IN, and PostgreSQL's precedence for ->>.
std::string ToDuckDbDialect(std::string_view script, std::span<const Token> tokens);

}  // namespace tarn::query
