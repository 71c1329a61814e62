#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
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

/// Changes to a statement's text, placed by token. The index after the last token is the statement's end.
class Respelling {
 public:
  Respelling(std::string_view script, std::span<const Token> tokens) : script_(script), tokens_(tokens) {}

  /// As written, with the white space and comments that follow.
  std::string_view TextOf(std::size_t first, std::size_t end) const {
    return script_.substr(Offset(first), Offset(end) - Offset(first));
  }
  void Insert(std::size_t before, std::string_view text) { Replace(before, before, text); }
  void Replace(std::size_t first, std::size_t end, std::string_view text);
  std::string Result() const;

 private:
  struct Change {
    std::size_t end = 0;
    std::string text;
  };

  std::size_t Offset(std::size_t token) const {
    return token < tokens_.size() ? tokens_[token].start : script_.size();
  }

  std::string_view script_;
  std::span<const Token> tokens_;
  std::map<std::size_t, Change> changes_;
};

/// The statement that has `tokens` and ends where `script` does, as DuckDB spells it. It adds SHOW COLUMNS,
/// SHOW TABLES IN, Athena's time travel, and PostgreSQL's precedence for ->>.
std::string ToDuckDbDialect(std::string_view script, std::span<const Token> tokens);

}  // namespace tarn::query
