#include "query/dialect.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.h"
#include "query/athena/syntax.h"
#include "query/time_travel.h"

namespace tarn::query {
namespace {

using Tokens = std::span<const Token>;
using enum Token::Kind;

// "from" ends IS DISTINCT FROM, and "to" SIMILAR TO.
constexpr auto kLooserThanArrow =
    std::to_array<std::string_view>({"and", "or", "not", "like", "ilike", "glob", "to", "between", "from",
                                     "=", "==", "<>", "!=", "<", "<=", ">", ">="});

bool IsLooserThanArrow(const Token& token) { return std::ranges::count(kLooserThanArrow, token.text) != 0; }

/// Where the bracket that `tokens` end with was opened.
std::optional<std::size_t> OpeningBracket(Tokens tokens) {
  int depth = 0;
  for (std::size_t i = tokens.size(); i-- > 0;) {
    if (tokens[i].text == ")" || tokens[i].text == "]") ++depth;
    if ((tokens[i].text == "(" || tokens[i].text == "[") && --depth == 0) return i;
  }
  return std::nullopt;
}

/// Where the column, call, literal or bracketed expression that `tokens` end with starts, with its fields,
/// subscripts, casts and JSON steps. Never 0.
std::optional<std::size_t> OperandStart(Tokens tokens) {
  while (tokens.size() >= 2) {
    const Token& last = tokens.back();
    const std::string& link = tokens[tokens.size() - 2].text;
    if (last.text == "]" || last.text == ")") {
      const std::optional<std::size_t> open = OpeningBracket(tokens);
      if (!open || *open == 0) return std::nullopt;
      if (IsLooserThanArrow(tokens[*open - 1])) return open;
      tokens = tokens.first(*open);
    } else if (link == "->>" || link == "." || link == "::" || (link == "->" && last.kind == kLiteral)) {
      tokens = tokens.first(tokens.size() - 2);
    } else {
      const bool operand = last.kind == kName || last.kind == kLiteral || last.text == "cast";
      return operand ? std::optional(tokens.size() - 1) : std::nullopt;
    }
  }
  return std::nullopt;
}

/// How many tokens the key that `tokens` start with has: a literal or a column, with its casts. 0 for others.
std::size_t KeyLength(Tokens tokens) {
  std::size_t length = !tokens.empty() && tokens[0].text == "-" ? 2 : 1;
  if (length > tokens.size()) return 0;
  if (tokens[length - 1].kind != kLiteral && tokens[length - 1].kind != kName) return 0;
  while (length + 1 < tokens.size() && (tokens[length].text == "." || tokens[length].text == "::"))
    length += 2;
  const bool continues = length < tokens.size() && (tokens[length].text == "(" || tokens[length].text == "[");
  return continues ? 0 : length;
}

/// DuckDB reads `a AND b ->> 'k'` as `(a AND b) ->> 'k'`, and `'v' = b ->> 'k'` as a test that is never true.
void BracketJsonArrows(Respelling& sql, Tokens tokens) {
  for (std::size_t arrow = 0; arrow < tokens.size(); ++arrow) {
    if (tokens[arrow].text != "->>") continue;
    const std::size_t key_length = KeyLength(tokens.subspan(arrow + 1));
    const std::size_t end = arrow + 1 + key_length;
    const Token* next = end < tokens.size() ? &tokens[end] : nullptr;
    // A chain is bracketed at its last arrow.
    if (key_length == 0 || (next != nullptr && next->text == "->>")) continue;
    const std::optional<std::size_t> start = OperandStart(tokens.first(arrow));
    if (!start || !IsLooserThanArrow(tokens[*start - 1])) continue;
    sql.Insert(*start, "(");
    // The statement may end in a comment.
    sql.Insert(end, next != nullptr ? ") " : "\n)");
  }
}

}  // namespace

std::size_t Respelled::SourceOf(std::size_t place) const {
  const Piece& piece = *std::prev(std::ranges::upper_bound(pieces, place, {}, &Piece::start));
  return piece.source + (piece.copied ? place - piece.start : 0);
}

Respelling::Respelling(std::string_view script, Tokens tokens) : script_(script), tokens_(tokens) {
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < size(); ++at) {
    const bool opens = Is(at, "(") || Is(at, "[") || Is(at, "{");
    after_.push_back(opens ? size() : at + 1);
    if (opens) open.push_back(at);
    if (open.empty() || (!Is(at, ")") && !Is(at, "]") && !Is(at, "}"))) continue;
    after_[open.back()] = at + 1;
    open.pop_back();
  }
}

bool Respelling::IsWord(std::size_t at, std::string_view word) const {
  if (!IsIdentifier(at)) return Is(at, word);
  const std::string_view text = TextOf(at, at + 1).substr(TextOf(at, at + 1).starts_with('"') ? 1 : 0);
  return EqualsIgnoreCase(text.substr(0, text.find_first_of("\" \t\r\n\f/-")), word);
}

void Respelling::Replace(std::size_t first, std::size_t end, std::string_view text) {
  Change& change = changes_[first];
  change.end = std::max(change.end, end);
  change.text += text;
}

Respelled Respelling::Result() const {
  Respelled result;
  const auto append = [&](std::size_t token, std::string_view text, bool copy) {
    result.pieces.push_back({.start = result.sql.size(), .source = Offset(token), .copied = copy});
    result.sql += text;
  };
  std::size_t copied = 0;
  for (const auto& [first, change] : changes_) {
    append(copied, TextOf(copied, std::max(copied, first)), true);
    append(first, change.text, false);
    copied = std::max(copied, change.end);
  }
  append(copied, TextOf(copied, size()), true);
  return result;
}

Respelled ToDuckDbDialect(std::string_view script, Tokens tokens) {
  Respelling sql(script, tokens);
  if (sql.size() > 3 && sql.Is(0, "show") && (sql.Is(2, "in") || sql.Is(2, "from"))) {
    if (sql.Is(1, "tables")) sql.Replace(0, 3, "SHOW TABLES FROM ");
    if (sql.Is(1, "columns")) sql.Replace(0, 3, "DESCRIBE ");
  }
  BracketJsonArrows(sql, tokens);
  RespellTimeTravel(sql);
  athena::RespellSyntax(sql);
  return sql.Result();
}

}  // namespace tarn::query
