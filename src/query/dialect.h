#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tarn::query {

struct Token {
  enum class Kind : std::uint8_t { kName, kReservedWord, kLiteral, kSymbol };

  Kind kind = Kind::kSymbol;
  std::size_t start = 0;
  /// A keyword in lower case, or a symbol. Empty for the rest.
  std::string text;
};

/// A statement as DuckDB spells it.
struct Respelled {
  /// From `start` on, the text is a copy of the user's from `source` on, or else stands for what is there.
  struct Piece {
    std::size_t start = 0;
    std::size_t source = 0;
    bool copied = true;
  };

  /// The place in the user's text of a place in `sql`.
  std::size_t SourceOf(std::size_t place) const;

  std::string sql;
  std::vector<Piece> pieces;
};

/// Changes to a statement's text, placed by token. The index after the last token is the statement's end.
class Respelling {
 public:
  Respelling(std::string_view script, std::span<const Token> tokens);

  std::size_t size() const { return tokens_.size(); }
  /// These are false where there is no token.
  bool Is(std::size_t at, std::string_view text) const { return at < size() && tokens_[at].text == text; }
  bool IsKind(std::size_t at, Token::Kind kind) const { return at < size() && tokens_[at].kind == kind; }
  bool IsIdentifier(std::size_t at) const {
    return IsKind(at, Token::Kind::kName) && tokens_[at].text.empty();
  }
  /// Also for words that DuckDB does not know as keywords, in quotes or not.
  bool IsWord(std::size_t at, std::string_view word) const;
  /// The token after the bracket that closes the one at `at`, or after any other token.
  std::size_t AfterBrackets(std::size_t at) const { return at < size() ? after_[at] : at; }

  /// As written, with the white space and comments that follow.
  std::string_view TextOf(std::size_t first, std::size_t end) const {
    return script_.substr(Offset(first), Offset(end) - Offset(first));
  }
  void Insert(std::size_t before, std::string_view text) { Replace(before, before, text); }
  void Replace(std::size_t first, std::size_t end, std::string_view text);
  Respelled Result() const;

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
  std::vector<std::size_t> after_;
  std::map<std::size_t, Change> changes_;
};

/// The statement that has `tokens` and ends where `script` does, as DuckDB spells it. It adds SHOW COLUMNS,
/// SHOW TABLES IN, Athena's syntax and time travel, and PostgreSQL's precedence for ->>.
Respelled ToDuckDbDialect(std::string_view script, std::span<const Token> tokens);

}  // namespace tarn::query
