#include "cli/completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "base/text.h"
#include "query/athena/rules.h"
#include "query/row_visitor.h"

namespace tarn::cli {
namespace {

constexpr auto kKeywords = std::to_array<std::string_view>({
    "ALL",       "ANALYZE", "AND",     "AS",        "ASC",     "BETWEEN",   "BY",       "CASE",
    "CAST",      "COLUMNS", "CROSS",   "DATABASES", "DESC",    "DESCRIBE",  "DISTINCT", "ELSE",
    "END",       "EXCEPT",  "EXCLUDE", "EXISTS",    "EXPLAIN", "FILTER",    "FROM",     "GROUP",
    "HAVING",    "ILIKE",   "IN",      "INTERVAL",  "IS",      "JOIN",      "LEFT",     "LIKE",
    "LIMIT",     "NOT",     "NULL",    "OFFSET",    "ON",      "OR",        "ORDER",    "OVER",
    "PARTITION", "PIVOT",   "QUALIFY", "SELECT",    "SHOW",    "SUMMARIZE", "TABLES",   "THEN",
    "TIMESTAMP", "UNION",   "UNNEST",  "USE",       "USING",   "WHEN",      "WHERE",    "WITH",
});

using Rows = std::vector<std::vector<std::string>>;

Rows Query(SqlSession& session, const std::string& sql) {
  Rows rows;
  query::RowVisitor collector([&](const query::Value& row) {
    rows.push_back({std::string(row[0].text()), std::string(row[1].text())});
  });
  session.Run(sql, collector);
  return rows;
}

bool IsNameCharacter(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; }

/// Names that need quotes are never offered, so none reaches a query or the terminal.
bool IsPlain(std::string_view name) { return std::ranges::all_of(name, IsNameCharacter); }

void Offer(const std::vector<std::string>& names, std::string_view kept, std::string_view word,
           std::set<std::string>& choices) {
  for (const std::string& name : names) {
    if (!IsPlain(name) || !EqualsIgnoreCase(std::string_view(name).substr(0, word.size()), word)) continue;
    const std::size_t dot = name.find('.', word.size());
    choices.insert(std::string(kept) + name.substr(0, dot == std::string::npos ? dot : dot + 1));
  }
}

}  // namespace

std::string_view LastWord(std::string_view text) {
  const auto start = std::find_if_not(text.rbegin(), text.rend(), IsNameCharacter).base();
  return {start, text.end()};
}

std::vector<std::string> Complete(SqlSession& session, std::string_view statement, std::string_view word) {
  std::vector<std::string> names;
  std::vector<std::string> tables;
  std::vector<std::string> named_tables;
  for (const auto& row : Query(session, "SHOW ALL TABLES")) {
    if (!IsPlain(row[0] + row[1])) continue;
    names.push_back(row[1]);
    names.push_back(row[0] + "." + row[1]);
    tables.push_back(fmt::format(R"("{}"."{}")", row[0], row[1]));
    if (ToLower(statement).find(ToLower(row[1])) != std::string::npos) named_tables.push_back(tables.back());
  }
  std::vector<std::string> columns;
  for (const std::string& table : named_tables.empty() ? tables : named_tables) {
    for (const auto& row : Query(session, "DESCRIBE " + table)) {
      if (row[1] != "STRUCT") columns.push_back(row[0]);
    }
  }
  const bool lower_case = std::ranges::any_of(word, [](unsigned char c) { return std::islower(c) != 0; });
  for (const std::string_view keyword : kKeywords)
    names.push_back(lower_case ? ToLower(keyword) : std::string(keyword));

  std::set<std::string> choices;
  Offer(names, "", word, choices);
  Offer(columns, "", word, choices);
  if (const std::size_t dot = word.find('.'); choices.empty() && dot != std::string_view::npos) {
    // The word may start with a table's alias.
    Offer(columns, word.substr(0, dot + 1), word.substr(dot + 1), choices);
  }
  if (choices.empty()) Offer(query::athena::FunctionNames(), "", word, choices);
  return {choices.begin(), choices.end()};
}

}  // namespace tarn::cli
