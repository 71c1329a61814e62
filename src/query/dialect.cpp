#include "query/dialect.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

namespace tarn::query {
namespace {

using Tokens = std::span<const Token>;
using enum Token::Kind;

constexpr auto kLooserThanArrow = std::to_array<std::string_view>(
    {"and", "or", "not", "like", "ilike", "from", "=", "==", "<>", "!=", "<", "<=", ">", ">="});

/// Where the column that `tokens` end with starts, with its fields, subscripts, casts and JSON steps.
std::optional<std::size_t> ColumnStart(Tokens tokens) {
  while (tokens.size() >= 3) {
    const Token& last = tokens.back();
    const std::string& link = tokens[tokens.size() - 2].text;
    if (last.text == "]" && tokens[tokens.size() - 3].text == "[") {
      tokens = tokens.first(tokens.size() - 3);
    } else if (last.kind == kLiteral ? link == "->" || link == "->>" : link == "." || link == "::") {
      tokens = tokens.first(tokens.size() - 2);
    } else {
      return last.kind == kName ? std::optional(tokens.size() - 1) : std::nullopt;
    }
  }
  return std::nullopt;
}

/// DuckDB reads `a AND b ->> 'k'` as `(a AND b) ->> 'k'`, and `'v' = b ->> 'k'` as a test that is never true.
std::string BracketJsonArrows(std::string_view script, Tokens tokens) {
  std::map<std::size_t, std::string> insertions;
  for (std::size_t arrow = 0; arrow + 1 < tokens.size(); ++arrow) {
    if (tokens[arrow].text != "->>" || tokens[arrow + 1].kind != kLiteral) continue;
    const Token* next = arrow + 2 < tokens.size() ? &tokens[arrow + 2] : nullptr;
    // A chain is bracketed at its last arrow, and a cast belongs to the key.
    if (next != nullptr && (next->text == "->>" || next->text == "::")) continue;
    const std::optional<std::size_t> start = ColumnStart(tokens.first(arrow));
    if (!start || std::ranges::count(kLooserThanArrow, tokens[*start - 1].text) == 0) continue;
    insertions[tokens[*start].start] += "(";
    // The statement may end in a comment.
    insertions[next != nullptr ? next->start : script.size()] += next != nullptr ? ") " : "\n)";
  }
  std::string sql;
  std::size_t copied = tokens[0].start;
  for (const auto& [offset, text] : insertions) {
    sql.append(script.substr(copied, offset - copied)).append(text);
    copied = offset;
  }
  return sql.append(script.substr(copied));
}

}  // namespace

std::string ToDuckDbDialect(std::string_view script, Tokens tokens) {
  if (tokens.size() > 3 && tokens[0].text == "show" && (tokens[2].text == "in" || tokens[2].text == "from")) {
    const std::string name(script.substr(tokens[3].start));
    if (tokens[1].text == "tables") return "SHOW TABLES FROM " + name;
    if (tokens[1].text == "columns") return "DESCRIBE " + name;
  }
  return BracketJsonArrows(script, tokens);
}

}  // namespace tarn::query
