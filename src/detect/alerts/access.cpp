#include "detect/alerts/access.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "query/alerts/json_rows.h"
#include "query/alerts/tables.h"
#include "query/commands/clauses.h"

namespace tarn::detect {
namespace {

using nlohmann::json;

constexpr std::size_t kShortestStart = 4;
constexpr std::size_t kLongestId = 32;
constexpr std::size_t kMostIds = 1000;
constexpr std::size_t kLongestText = 8 * kKiB;

}  // namespace

std::string CallerOf(query::StatementContext& context) {
  return context.guard().is_owner() ? policy::kOwnerName : context.guard().principal();
}

std::string AssigneeOf(query::StatementContext& context, const std::string& name) {
  RequireText("the assignee", name);
  const std::string lower = ToLower(name);
  if (lower == "me") return CallerOf(context);
  return lower == "none" ? "" : lower;
}

json Select(query::StatementContext& context, const catalog::TableName& table, const std::string& columns,
            const std::string& clauses) {
  if (context.guard().is_owner() && !context.warehouse().catalog().FindTable(table)) return json::array();
  RequireTable(context, table, policy::Permission::kSelect);
  return QueryJson(context, fmt::format("SELECT {} FROM tarn.{} {}", columns, table.ToString(), clauses));
}

std::set<std::string> ResolveIds(query::StatementContext& context, const catalog::TableName& table,
                                 const std::string& column, const char* noun,
                                 const std::vector<std::string>& starts) {
  if (starts.empty()) throw Error(ErrorCode::kUsage, fmt::format("no {} is named", noun));
  if (starts.size() > kMostIds)
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("at most {} can be named at once", FormatCount(kMostIds)));
  std::map<std::size_t, std::vector<std::string>> by_length;
  for (const std::string& start : starts) {
    if (start.size() < kShortestStart || start.size() > kLongestId ||
        start.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
      throw Error(ErrorCode::kUsage, fmt::format("{:?} is no {}'s id", start.substr(0, kLongestId), noun),
                  Hint{fmt::format("give its first {} digits or more", kShortestStart)});
    }
    by_length[start.size()].push_back(query::QuoteString(ToLower(start)));
  }
  std::string clauses = "WHERE false";
  for (const auto& [length, quoted] : by_length)
    clauses += fmt::format(" OR substr({}, 1, {}) IN ({})", column, length, fmt::join(quoted, ", "));
  std::set<std::string> found;
  for (const json& row : Select(context, table, column + " AS id", clauses))
    found.insert(row.value("id", ""));

  for (const std::string& typed : starts) {
    const std::string start = ToLower(typed);
    const auto fits = [&](auto id) { return id != found.end() && id->starts_with(start); };
    const auto first = found.lower_bound(start);
    if (!fits(first)) throw Error(ErrorCode::kNotFound, fmt::format("there is no {} {}", noun, start));
    if (fits(std::next(first))) {
      throw Error(ErrorCode::kUsage, fmt::format("several {}s' ids start with {}", noun, start),
                  Hint{"give more digits"});
    }
  }
  return found;
}

bool MayKnowRules(query::StatementContext& context) {
  policy::Guard& guard = context.guard();
  if (guard.is_owner()) return true;
  const auto alerts = context.warehouse().catalog().FindTable(query::AlertsTable());
  return (alerts && guard.Decide(*alerts, {}).allowed()) || guard.IsAdministrator();
}

void RecordStart(query::StatementContext& context, std::int64_t rows) {
  policy::Activity& activity = context.guard().activity();
  activity.Start(context.warehouse().catalog());
  activity.event().row_count = rows;
}

void RequireText(const char* what, const std::string& text) {
  if (text.find_first_not_of(" \t\r\n") == std::string::npos)
    throw Error(ErrorCode::kUsage, fmt::format("{} is empty", what));
  if (text.size() > kLongestText)
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("{} is longer than {}", what, FormatSize(kLongestText)));
  if (json::parse(query::JsonText(text)) != text)
    throw Error(ErrorCode::kUsage, fmt::format("{} is not UTF-8", what));
}

}  // namespace tarn::detect
