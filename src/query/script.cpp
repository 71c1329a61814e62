#include "query/script.h"

#include <algorithm>
#include <cctype>
#include <duckdb/parser/parser.hpp>

#include "base/text.h"
#include "query/dialect.h"

namespace tarn::query {
namespace {

/// `text` runs to the next token, and so may end in white space and comments.
Token ToToken(const duckdb::SimplifiedToken& token, std::string_view text) {
  using enum duckdb::SimplifiedTokenType;
  // The tokenizer takes some operators, such as :: and ->>, for keywords.
  const bool symbol =
      token.type == SIMPLIFIED_TOKEN_KEYWORD && std::isalpha(static_cast<unsigned char>(text[0])) == 0;
  switch (symbol ? SIMPLIFIED_TOKEN_OPERATOR : token.type) {
    case SIMPLIFIED_TOKEN_KEYWORD: {
      const auto* end =
          std::ranges::find_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
      std::string word = ToLower(std::string_view(text.begin(), end));
      const bool reserved = duckdb::Parser::IsKeyword(word) == duckdb::KeywordCategory::KEYWORD_RESERVED;
      return {reserved ? Token::Kind::kReservedWord : Token::Kind::kName, token.start, std::move(word)};
    }
    case SIMPLIFIED_TOKEN_IDENTIFIER:
      return {Token::Kind::kName, token.start};
    case SIMPLIFIED_TOKEN_OPERATOR: {
      const std::size_t end = std::min({text.find_first_of(" \t\r\n\f"), text.find("--"), text.find("/*")});
      return {Token::Kind::kSymbol, token.start, std::string(text.substr(0, text[0] == ';' ? 1 : end))};
    }
    default:
      return {Token::Kind::kLiteral, token.start};
  }
}

/// What cannot be read, such as an unclosed string or comment, is part of the last token.
std::vector<Token> Tokenize(std::string_view script) {
  // The tokenizer stops silently at such text, which shows in whether it reaches a token of ours.
  const std::string text = std::string(script) + "\n;";
  const auto found = duckdb::Parser::Tokenize(text);
  std::vector<Token> tokens;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::size_t end = i + 1 < found.size() ? found[i + 1].start : text.size();
    tokens.push_back(ToToken(found[i], std::string_view(text).substr(found[i].start, end - found[i].start)));
  }
  if (!tokens.empty() && tokens.back().start == text.size() - 1) {
    tokens.pop_back();
  } else if (tokens.empty() || tokens.back().text == ";") {
    tokens.push_back({.start = tokens.empty() ? 0 : tokens.back().start + 1});
  }
  return tokens;
}

/// Doubles the escaped quotes of the statement that starts at `at`. Returns whether it had any.
bool DoubleEscapedQuotes(std::string& script, std::size_t at) {
  bool changed = false;
  for (char quote = 0; at < script.size() && (quote != 0 || script[at] != ';'); ++at) {
    const std::string_view rest = std::string_view(script).substr(at);
    if (quote == 0) {
      if (rest.starts_with("--")) at += std::min(rest.find('\n'), rest.size());
      if (rest.starts_with("/*")) at += std::min(rest.find("*/"), rest.size());
      if (rest[0] == '\'' || rest[0] == '"' || rest[0] == '`') quote = rest[0];
    } else if (rest[0] == '\\' && quote != '`' && rest.size() > 1) {
      changed = changed || rest[1] == quote;
      if (rest[1] == quote) script[at] = quote;
      ++at;
    } else if (rest[0] == quote) {
      quote = 0;
    }
  }
  return changed;
}

/// Also doubles the quotes that Hive's strings escape, which moves nothing.
std::vector<Token> TokenizeScript(std::string& script) {
  std::vector<Token> tokens = Tokenize(script);
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].text != "create" || tokens[i + 1].text != "external" ||
        (i > 0 && tokens[i - 1].text != ";"))
      continue;
    const std::size_t start = tokens[i].start;
    if (!DoubleEscapedQuotes(script, start)) continue;
    tokens.resize(i);
    for (Token& token : Tokenize(std::string_view(script).substr(start))) {
      token.start += start;
      tokens.push_back(std::move(token));
    }
  }
  return tokens;
}

}  // namespace

std::vector<StatementText> SplitScript(std::string_view script) {
  std::string text(script);
  std::vector<Token> all = TokenizeScript(text);
  script = text;
  std::vector<StatementText> statements;
  std::vector<Token> tokens;
  std::size_t counted = 0;
  int line = 1;
  const auto finish = [&](std::size_t end) {
    if (tokens.empty()) return;
    line += static_cast<int>(std::ranges::count(script.substr(counted, tokens[0].start - counted), '\n'));
    counted = tokens[0].start;
    statements.push_back({.sql = std::string(script.substr(counted, end - counted)), .line = line});
    tokens.clear();
  };
  for (Token& token : all) {
    if (token.text == ";") {
      finish(token.start);
    } else {
      tokens.push_back(std::move(token));
    }
  }
  finish(script.size());
  return statements;
}

Respelled Respell(std::string_view statement) { return ToDuckDbDialect(statement, Tokenize(statement)); }

bool IsComplete(std::string_view script) {
  std::string text(script);
  const std::vector<Token> tokens = TokenizeScript(text);
  return tokens.empty() || tokens.back().text == ";";
}

}  // namespace tarn::query
