#include "query/script.h"

#include <algorithm>
#include <cctype>
#include <duckdb/parser/parser.hpp>
#include <span>

#include "base/text.h"

namespace tarn::query {
namespace {

/// Where each token starts. An unclosed string or comment is one last token.
std::vector<std::size_t> TokenStarts(std::string_view script) {
  // The tokenizer stops silently at what it cannot read, which shows in whether it reaches a token of ours.
  const std::string text = std::string(script) + "\n;";
  std::vector<std::size_t> starts;
  for (const duckdb::SimplifiedToken& token : duckdb::Parser::Tokenize(text)) starts.push_back(token.start);
  if (!starts.empty() && starts.back() == text.size() - 1) {
    starts.pop_back();
  } else if (starts.empty() || script[starts.back()] == ';') {
    starts.push_back(script.find_first_not_of(';', starts.empty() ? 0 : starts.back()));
  }
  return starts;
}

std::string WordAt(std::string_view script, std::size_t start) {
  const std::string_view rest = script.substr(start);
  const auto* end =
      std::ranges::find_if(rest, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
  return ToLower(std::string_view(rest.begin(), end));
}

/// The statement that has `tokens` and ends with `script`.
std::string Respell(std::string_view script, std::span<const std::size_t> tokens) {
  if (tokens.size() > 3 && WordAt(script, tokens[0]) == "show") {
    const std::string what = WordAt(script, tokens[1]);
    const std::string preposition = WordAt(script, tokens[2]);
    if (preposition == "in" || preposition == "from") {
      if (what == "tables") return "SHOW TABLES FROM " + std::string(script.substr(tokens[3]));
      if (what == "columns") return "DESCRIBE " + std::string(script.substr(tokens[3]));
    }
  }
  return std::string(script.substr(tokens[0]));
}

}  // namespace

std::vector<StatementText> SplitScript(std::string_view script) {
  std::vector<StatementText> statements;
  std::vector<std::size_t> tokens;
  std::size_t counted = 0;
  int line = 1;
  const auto finish = [&](std::size_t end) {
    if (tokens.empty()) return;
    line += static_cast<int>(std::ranges::count(script.substr(counted, tokens[0] - counted), '\n'));
    counted = tokens[0];
    statements.push_back({.sql = Respell(script.substr(0, end), tokens), .line = line});
    tokens.clear();
  };
  for (const std::size_t start : TokenStarts(script)) {
    if (script[start] == ';') {
      finish(start);
    } else {
      tokens.push_back(start);
    }
  }
  finish(script.size());
  return statements;
}

bool IsComplete(std::string_view script) {
  const std::vector<std::size_t> starts = TokenStarts(script);
  return starts.empty() || script[starts.back()] == ';';
}

}  // namespace tarn::query
