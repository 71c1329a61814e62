#include "detect/alerts/reader.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/time_range.h"
#include "detect/alerts/access.h"
#include "detect/alerts/alert_spec.h"
#include "detect/alerts/queue.h"
#include "query/alerts/finding.h"
#include "query/alerts/json_rows.h"
#include "query/alerts/tables.h"
#include "query/commands/clauses.h"

namespace tarn::detect {
namespace {

using nlohmann::json;
using query::AlertStatus;
using query::QuoteString;

constexpr std::int64_t kMostListed = 10'000;

/// Text that a mask has changed stays text.
void Unfold(json& object, const char* name) {
  if (!object.contains(name)) return;
  if (json inner = json::parse(object.value(name, ""), nullptr, false); !inner.is_discarded())
    object[name] = std::move(inner);
}

/// A data filter may hide any part of an alert.
template <typename T>
T At(const json& alert, const char* pointer, const T& fallback = {}) {
  return alert.value(json::json_pointer(pointer), fallback);
}

StoredAlert Read(const json& alert) {
  StoredAlert read{.id = At<std::string>(alert, "/finding_info/uid"),
                   .ocsf = query::JsonText(alert),
                   .title = At<std::string>(alert, "/finding_info/title"),
                   .level = FindLevel(alert.value("severity", "")).value_or(Level::kMedium),
                   .rule_id = At<std::string>(alert, "/finding_info/analytic/uid"),
                   .rule_title = At<std::string>(alert, "/finding_info/analytic/name"),
                   .rule_author = At<std::string>(alert, "/unmapped/rule_author"),
                   .description = At<std::string>(alert, "/finding_info/desc"),
                   .notice = At<std::string>(alert, "/unmapped/notice"),
                   .tables = At<std::vector<std::string>>(alert, "/finding_info/data_sources"),
                   .count = At<std::int64_t>(alert, "/count"),
                   .first_seen = At<std::int64_t>(alert, "/start_time") * kMicrosPerMilli,
                   .last_seen = At<std::int64_t>(alert, "/end_time") * kMicrosPerMilli};
  const json fields = At<json>(alert, "/evidences/0/data/fields");
  for (const auto& [name, value] : fields.items()) read.fields.emplace_back(name, value.get<std::string>());
  return read;
}

std::string ConditionOf(query::StatementContext& context, const AlertFilter& filter) {
  std::string sql = "true";
  std::vector<int> statuses;
  for (const std::string& name : filter.statuses) {
    const bool open = EqualsIgnoreCase(name, "open");
    statuses.push_back(static_cast<int>(open ? AlertStatus::kNew : query::ParseAlertStatus(name)));
    if (open) statuses.push_back(static_cast<int>(AlertStatus::kInProgress));
  }
  if (!statuses.empty()) sql += fmt::format(" AND status_id IN ({})", fmt::join(statuses, ", "));
  if (filter.level) {
    const std::optional<Level> level = FindLevel(*filter.level);
    if (!level) {
      throw Error(ErrorCode::kUsage, fmt::format("there is no level {:?}", filter.level->substr(0, 100)),
                  Hint{"the levels are informational, low, medium, high and critical"});
    }
    sql += fmt::format(" AND severity_id > {}", static_cast<int>(*level));
  }
  if (filter.rule) {
    RequireText("the rule", *filter.rule);
    sql +=
        fmt::format(" AND lower({}) IN (lower(finding_info.analytic.uid), lower(finding_info.analytic.name))",
                    QuoteString(*filter.rule));
  }
  if (filter.assignee)
    sql += " AND coalesce(assignee.name, '') = " + QuoteString(AssigneeOf(context, *filter.assignee));
  const tarn::TimeRange range = ReadTimeRange(filter.since, filter.until, "");
  if (range.since) sql += fmt::format(" AND end_time >= {}", FloorDiv(*range.since, kMicrosPerMilli));
  if (range.until) sql += fmt::format(" AND start_time <= {}", FloorDiv(*range.until - 1, kMicrosPerMilli));
  return sql;
}

}  // namespace

json AsOcsf(json row) {
  row.erase("ts");
  if (row.contains("unmapped")) Unfold(row["unmapped"], "key");
  if (row.contains("evidences")) {
    for (json& evidence : row["evidences"]) Unfold(evidence, "data");
  }
  return row;
}

std::vector<StoredAlert> ReadAlerts(query::StatementContext& context, const std::vector<std::string>& ids) {
  std::string clauses = "WHERE finding_info.uid IN (''";
  for (const std::string& id : ids) clauses += ", " + QuoteString(id);
  std::vector<StoredAlert> alerts;
  for (json& row : Select(context, query::AlertsTable(), "*", clauses + ")"))
    alerts.push_back(Read(AsOcsf(std::move(row))));
  return alerts;
}

json ListAlerts(query::StatementContext& context, const AlertFilter& filter) {
  if (filter.limit < 1 || filter.limit > kMostListed || filter.offset < 0) {
    throw Error(ErrorCode::kUsage,
                fmt::format("the limit is from 1 to {}, and the offset from 0", FormatCount(kMostListed)),
                Hint{"SQL on system.alerts gives any number"});
  }
  json alerts =
      Select(context, query::AlertsTable(),
             "finding_info.uid AS id, finding_info.title AS title, lower(severity) AS level, "
             "replace(lower(status), ' ', '_') AS status, \"count\", start_time AS first_seen, "
             "end_time AS last_seen, finding_info.analytic.uid AS rule_id, assignee.name AS assignee",
             fmt::format("WHERE {} ORDER BY last_seen DESC, id LIMIT {} OFFSET {}",
                         ConditionOf(context, filter), filter.limit + 1, filter.offset));
  const bool more = std::ssize(alerts) > filter.limit;
  if (more) alerts.erase(alerts.size() - 1);
  for (json& alert : alerts) {
    for (const char* time : {"first_seen", "last_seen"}) {
      if (alert.contains(time)) alert[time] = FormatTime(alert[time].get<std::int64_t>() * kMicrosPerMilli);
    }
    alert.emplace("assignee", nullptr);
  }
  RecordStart(context, std::ssize(alerts));
  return {{"alerts", std::move(alerts)}, {"more", more}};
}

}  // namespace tarn::detect
