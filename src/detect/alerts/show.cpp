#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "detect/alerts/access.h"
#include "detect/alerts/queue.h"
#include "query/alerts/finding.h"
#include "query/alerts/json_rows.h"
#include "query/alerts/tables.h"
#include "query/commands/clauses.h"

namespace tarn::detect {
namespace {

using nlohmann::json;
using query::QuoteName;
using query::QuoteString;

constexpr std::int64_t kMostEvents = 1000;

json ParseOr(const json& row, const char* name, const json& fallback) {
  const json parsed = json::parse(row.value(name, ""), nullptr, false);
  return parsed.type() == fallback.type() ? parsed : fallback;
}

/// What tells the event from others of its time. Empty if nothing does.
std::string MarksOf(const json& link) {
  const auto equals = [](const std::string& column, const std::string& value) -> std::string {
    if (value.find('\0') != std::string::npos) return "";
    if (!query::IsCut(value)) return fmt::format(" AND ({}) = {}", column, QuoteString(value));
    return fmt::format(" AND starts_with({}, {})", column, QuoteString(value.substr(0, value.rfind("…"))));
  };
  std::string marks = link.contains("uid") ? equals("metadata.uid", link.at("uid")) : "";
  const json columns = link.value("columns", json::object());
  for (const auto& [name, column] : columns.items()) {
    if (link.at("fields").contains(name)) marks += equals(column, link.at("fields").at(name));
  }
  return marks;
}

class Showing {
 public:
  Showing(query::StatementContext& context, json alert, std::int64_t most_events)
      : context_(context), alert_(std::move(alert)), most_events_(most_events) {}

  json Run() {
    json rule = FindRule();
    json events = FindLinks();
    Fetch(events);
    return {
        {"alert", alert_}, {"rule", std::move(rule)}, {"events", std::move(events)}, {"notices", notices_}};
  }

 private:
  std::string Text(const char* pointer) const { return alert_.value(json::json_pointer(pointer), ""); }

  /// Null, with a notice, if the caller may not read that much or it is no longer there.
  json Try(const std::string& notice, const std::function<json()>& read) {
    try {
      return read();
    } catch (const Error& error) {
      using enum ErrorCode;
      if (error.code() != kPermissionDenied && error.code() != kNotFound && error.code() != kInvalidSql)
        throw;
      notices_.insert(notice);
      return nullptr;
    }
  }

  json FindRule() {
    const json rules = Try("the rule's text needs SELECT on system.alert_rules", [&] {
      return Select(context_, query::AlertRulesTable(), "rule_id AS id, version, kind, title, author, text",
                    fmt::format("WHERE rule_id = {} AND version = {} LIMIT 1",
                                QuoteString(Text("/finding_info/analytic/uid")),
                                QuoteString(Text("/finding_info/analytic/version"))));
    });
    return rules.empty() ? json() : rules.at(0);
  }

  /// Its first matches, each after the events that led to it.
  json FindLinks() {
    const json matches = Try("more than its first matches needs SELECT on system.alert_events", [&] {
      return Select(
          context_, query::AlertEventsTable(), "epoch_us(ts) AS micros, * EXCLUDE (ts)",
          fmt::format("WHERE alert_id = {} AND ts >= make_timestamptz({}) ORDER BY ts, match_id LIMIT {}",
                      QuoteString(Text("/finding_info/uid")),
                      alert_.value("start_time", std::int64_t{0}) * kMicrosPerMilli, most_events_));
    });
    if (matches.is_null()) return LinksInAlert();
    json links = json::array();
    // The latest first, as they may not all fit.
    std::set<std::pair<Micros, json>, std::greater<>> earlier;
    for (json match : matches) {
      match["ts"] = match.at("micros");
      for (const char* name : {"fields", "columns"}) match[name] = ParseOr(match, name, json::object());
      for (const json& event : ParseOr(match, "earlier", json::array()))
        earlier.emplace(event.at("ts").get<Micros>(), event);
      links.push_back(std::move(match));
    }
    for (json event : std::views::values(earlier)) {
      const auto is_same = [&](const json& link) {
        return !link.contains("related") && link.at("ts") == event.at("ts") &&
               link.value("table_uid", "") == event.value("table_uid", "") &&
               link.value("uid", "") == event.value("uid", "");
      };
      if (std::ssize(links) >= most_events_ || std::ranges::any_of(links, is_same)) continue;
      event["related"] = true;
      links.push_back(std::move(event));
    }
    std::stable_sort(links.begin(), links.end(),
                     [](const json& a, const json& b) { return a.at("ts") < b.at("ts"); });
    return links;
  }

  json LinksInAlert() const {
    json links = json::array();
    for (const json& evidence : alert_.value("evidences", json::array())) {
      if (std::ssize(links) == most_events_) break;
      json link = evidence.value("data", json());
      if (!link.is_object()) continue;  // It is masked.
      link["ts"] = ParseTime(link.value("ts", "")).value_or(ParsedTime{}).micros;
      link["table_name"] = evidence.value("name", "");
      links.push_back(std::move(link));
    }
    return links;
  }

  /// The rows that `count` equal links stand for. None if they cannot be told from others.
  json RowsOf(const json& link, std::size_t count) {
    const std::string name = link.value("table_name", "");
    const std::size_t dot = name.find('.');
    if (dot == std::string::npos) return nullptr;
    catalog::TableName table{name.substr(0, dot), name.substr(dot + 1)};
    if (link.contains("table_uid")) {
      const auto record = context_.warehouse().catalog().FindTableByUuid(link.at("table_uid"));
      if (!record) return nullptr;
      table = record->name;
    }
    json rows = Try("some events can no longer be read from " + name, [&] {
      return QueryJson(context_, fmt::format("SELECT * FROM tarn.{}.{} WHERE ts = make_timestamptz({}){} "
                                             "ORDER BY ALL LIMIT {}",
                                             QuoteName(table.database), QuoteName(table.table),
                                             link.at("ts").get<Micros>(), MarksOf(link), count + 1));
    });
    // Rows that agree in all that a Sigma rule or a list tests have all matched.
    const std::string kind = Text("/finding_info/analytic/category");
    const bool all_matched = !link.value("columns", json()).empty() && (kind == "sigma" || kind == "list");
    return rows.size() <= count || all_matched || link.contains("uid") ? rows : json();
  }

  void Fetch(json& links) {
    std::map<std::string, std::vector<json*>> equal;
    for (json& link : links)
      equal[fmt::format("{} {}{}", link.value("table_name", ""), link.at("ts").dump(), MarksOf(link))]
          .push_back(&link);
    for (const auto& [marks, group] : equal) {
      const json rows = RowsOf(*group[0], group.size());
      for (std::size_t i = 0; i < group.size(); ++i) {
        json& link = *group[i];
        link = json{{"table", link.value("table_name", json())},
                    {"ts", FormatTime(link.at("ts"))},
                    {"uid", link.value("uid", json())},
                    {"related", link.value("related", false)},
                    {"fields", link.at("fields")},
                    {"event", i < rows.size() ? rows[i] : json()}};
      }
    }
  }

  query::StatementContext& context_;
  json alert_;
  std::int64_t most_events_;
  std::set<std::string> notices_;
};

}  // namespace

json ShowAlert(query::StatementContext& context, const std::string& id, std::int64_t most_events) {
  if (most_events < 0 || most_events > kMostEvents) {
    throw Error(ErrorCode::kUsage,
                fmt::format("an alert is shown with 0 to {} events", FormatCount(kMostEvents)),
                Hint{"system.alert_events lists them all"});
  }
  const std::string whole =
      *ResolveIds(context, query::AlertsTable(), "finding_info.uid", "alert", {id}).begin();
  const json rows =
      Select(context, query::AlertsTable(), "*", "WHERE finding_info.uid = " + QuoteString(whole));
  if (rows.empty()) throw Error(ErrorCode::kNotFound, "there is no alert " + whole);
  json shown = Showing(context, AsOcsf(rows.at(0)), most_events).Run();
  RecordStart(context, 1);
  return shown;
}

}  // namespace tarn::detect
