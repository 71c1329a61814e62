#include "query/dialect.h"

#include <algorithm>
#include <array>
#include <optional>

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

void Respelling::Replace(std::size_t first, std::size_t end, std::string_view text) {
  Change& change = changes_[first];
  change.end = std::max(change.end, end);
  change.text += text;
}

std::string Respelling::Result() const {
  std::string sql;
  std::size_t copied = 0;
  for (const auto& [first, change] : changes_) {
    sql.append(TextOf(copied, std::max(copied, first))).append(change.text);
    copied = std::max(copied, change.end);
  }
  return sql.append(TextOf(copied, tokens_.size()));
}

std::string ToDuckDbDialect(std::string_view script, Tokens tokens) {
  if (tokens.size() > 3 && tokens[0].text == "show" && (tokens[2].text == "in" || tokens[2].text == "from")) {
    const std::string name(script.substr(tokens[3].start));
    if (tokens[1].text == "tables") return "SHOW TABLES FROM " + name;
    if (tokens[1].text == "columns") return "DESCRIBE " + name;
  }
  Respelling sql(script, tokens);
  BracketJsonArrows(sql, tokens);
  RespellTimeTravel(sql, tokens);
  return sql.Result();
}

}  // namespace tarn::query
