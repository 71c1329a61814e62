#include "query/trino/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/sql_text.h"
#include "base/text.h"
#include "query/trino/unfit.h"

namespace tarn::query::trino {
namespace {

/// Trino would take the first six for aliases, and answer the others about its own session.
constexpr auto kMisreadWords =
    std::to_array<std::string_view>({"anti", "asof", "isnull", "notnull", "positional", "semi",
                                     "current_catalog", "current_path", "current_role", "current_schema"});
constexpr auto kMisreadFunctions = std::to_array<std::string_view>({"current_groups", "typeof", "version"});
constexpr std::string_view kSymbols = "()[],.;+-*/%<>=!|";
constexpr std::string_view kSpaces = " \t\r\n";

struct Token {
  enum class Kind : std::uint8_t { kWord, kQuotedName, kOther };

  Kind kind = Kind::kOther;
  std::size_t start = 0;
  std::string_view text;
  bool after_space = false;

  bool is_name() const { return kind != Kind::kOther; }
  bool Is(std::string_view word) const { return EqualsIgnoreCase(text, word); }
};

Unfit DuckDbOnly(std::string_view what) { return Unfit(fmt::format("Trino has no {}", what)); }

bool IsWordCharacter(char c) {
  return (ToLower(c) >= 'a' && ToLower(c) <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

/// The end of the white space or comment at `at`, which is `at` if there is none.
std::size_t AfterSpace(std::string_view sql, std::size_t at) {
  const std::string_view rest = sql.substr(at);
  if (rest.starts_with("--")) return std::min(sql.find_first_of("\r\n", at), sql.size());
  if (!rest.starts_with("/*")) return std::min(sql.find_first_not_of(kSpaces, at), sql.size());
  const std::size_t end = sql.find("*/", at + 2);
  if (end == std::string_view::npos || sql.substr(0, end + 1).find("/*", at + 2) != std::string_view::npos)
    throw DuckDbOnly("nested comments");
  return end + 2;
}

std::size_t AfterQuoted(std::string_view sql, std::size_t at) {
  const char quote = sql[at];
  while (at < sql.size() && sql[at] == quote) {
    at = sql.find(quote, at + 1);
    if (at++ == std::string_view::npos) throw DuckDbOnly("such quoting");
  }
  return at;
}

/// Takes only what the two engines cut into the same tokens.
std::vector<Token> Tokenize(std::string_view sql) {
  std::vector<Token> tokens;
  bool after_space = false;
  for (std::size_t at = 0; at < sql.size();) {
    std::size_t end = AfterSpace(sql, at);
    if (end != at) {
      at = end;
      after_space = true;
      continue;
    }
    const char first = sql[at];
    Token::Kind kind = Token::Kind::kOther;
    if (first == '\'' || first == '"') {
      if (first == '\'' && !after_space && !tokens.empty() && tokens.back().Is("e"))
        throw DuckDbOnly("E'...' strings");
      end = AfterQuoted(sql, at);
      if (first == '"') kind = Token::Kind::kQuotedName;
    } else if (IsWordCharacter(first)) {
      while (end < sql.size() && IsWordCharacter(sql[end])) ++end;
      if (first > '9') kind = Token::Kind::kWord;
    } else if (kSymbols.find(first) != std::string_view::npos) {
      ++end;
    } else {
      throw DuckDbOnly(first > ' ' && first <= '~' ? fmt::format("`{}`", first)
                                                   : "such characters outside quotes");
    }
    tokens.push_back({kind, at, sql.substr(at, end - at), std::exchange(after_space, false)});
    at = end;
  }
  while (!tokens.empty() && tokens.back().Is(";")) tokens.pop_back();
  return tokens;
}

class Rewriter {
 public:
  Rewriter(std::string_view sql, const Rewriting& rewriting)
      : tokens_(Tokenize(sql)), rewriting_(rewriting) {}

  std::string Run() const {
    if (!Is(0, "select") && !Is(0, "with") && !Is(0, "(") && !Is(0, "values"))
      throw DuckDbOnly("such statement");
    std::string text;
    std::size_t replaced = 0;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (tokens_[at].after_space) text += ' ';
      const auto table = rewriting_.tables.find(tokens_[at].start);
      if (table == rewriting_.tables.end() || !tokens_[at].is_name()) {
        text += Spell(at);
        continue;
      }
      text += " " + table->second + " ";
      at += 2 * (CountParts(at) - 1);
      ++replaced;
    }
    if (replaced != rewriting_.tables.size()) throw DuckDbOnly("such way to name a table");
    return text;
  }

 private:
  bool Is(std::size_t at, std::string_view word) const { return at < tokens_.size() && tokens_[at].Is(word); }

  /// Of the dotted name at `at`.
  std::size_t CountParts(std::size_t at) const {
    std::size_t parts = 1;
    for (; Is(at + 1, ".") && at + 2 < tokens_.size() && tokens_[at + 2].is_name(); at += 2) ++parts;
    return parts;
  }

  bool Names(std::size_t at, std::string_view name) const {
    return Is(at, name) || Is(at, SqlIdentifier(name));
  }

  std::string Spell(std::size_t at) const {
    const Token& token = tokens_[at];
    if (!token.is_name() || Is(at - 1, ".")) return std::string(token.text);
    // Should Trino see a table where DuckDB saw none, it still gets none that Tarn has not decided on.
    if ((Names(at, rewriting_.catalog) || Names(at, "system")) && CountParts(at) >= 3)
      throw Unfit(fmt::format("{} is the name of a catalog in Trino", token.text));
    const auto is_token = [&](std::string_view word) { return token.Is(word); };
    if (std::ranges::any_of(kMisreadWords, is_token) ||
        (Is(at + 1, "(") && std::ranges::any_of(kMisreadFunctions, is_token)))
      throw Unfit(fmt::format("Trino means something else by {}", token.text));
    if (token.Is("current_user")) return " " + SqlString(rewriting_.current_user) + " ";
    // Trino would round to milliseconds.
    if (token.Is("timestamp") && Is(at - 1, "as") && IsTypeOfCast(at)) return "timestamp(6)";
    return std::string(token.text);
  }

  bool IsTypeOfCast(std::size_t at) const {
    return Is(at + 1, ")") || Is(at + 1, "with") || Is(at + 1, "without");
  }

  std::vector<Token> tokens_;
  const Rewriting& rewriting_;
};

}  // namespace

std::string Rewrite(std::string_view sql, const Rewriting& rewriting) {
  return Rewriter(sql, rewriting).Run();
}

}  // namespace tarn::query::trino
