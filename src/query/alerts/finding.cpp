#include "query/alerts/finding.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"

namespace tarn::query {
namespace {

using nlohmann::json;

constexpr std::array kNames = {"new", "in_progress", "suppressed", "resolved", "archived"};
constexpr std::array kCaptions = {"New", "In Progress", "Suppressed", "Resolved", "Archived"};
constexpr const char* kExpired = "expired";

void Touch(json& alert) { alert["finding_info"]["modified_time"] = Now() / kMicrosPerMilli; }

void SetActivity(json& alert) {
  constexpr std::array kActivities = {"Create", "Update", "Close"};
  int activity = alert.at("unmapped").contains("history") ? 2 : 1;
  if (StatusOf(alert) >= AlertStatus::kResolved) activity = 3;
  alert["activity_id"] = activity;
  alert["activity_name"] = kActivities.at(activity - 1);
  alert["type_uid"] = (alert.at("class_uid").get<int>() * 100) + activity;
}

}  // namespace

bool IsCut(const std::string& value) { return value.size() >= kLongestMatchValue && value.ends_with("…"); }

std::string PlainColumnOf(std::string expression) {
  constexpr std::string_view kBefore = "cast(";
  constexpr std::string_view kAfter = " as varchar)";
  std::erase(expression, '"');
  expression = ToLower(expression);
  if (expression.starts_with(kBefore) && expression.ends_with(kAfter))
    expression = expression.substr(kBefore.size(), expression.size() - kBefore.size() - kAfter.size());
  return expression.find_first_of("(['") == std::string::npos ? expression : "";
}

std::string NameOf(AlertStatus status) { return kNames.at(static_cast<std::size_t>(status) - 1); }

AlertStatus ParseAlertStatus(const std::string& name) {
  std::string spelling = ToLower(name);
  std::ranges::replace_if(spelling, [](char c) { return c == ' ' || c == '-'; }, '_');
  const auto* found = std::ranges::find(kNames, spelling);
  if (found == kNames.end()) {
    throw Error(ErrorCode::kUsage, fmt::format("there is no status {:?}", name.substr(0, 100)),
                Hint{fmt::format("the statuses are {}", fmt::join(kNames, ", "))});
  }
  return static_cast<AlertStatus>(found - kNames.begin() + 1);
}

AlertStatus StatusOf(const json& alert) { return static_cast<AlertStatus>(alert.at("status_id").get<int>()); }

void SetStatus(json& alert, AlertStatus status) {
  alert["status_id"] = static_cast<int>(status);
  alert["status"] = kCaptions.at(static_cast<std::size_t>(status) - 1);
  alert.erase("status_detail");
  SetActivity(alert);
}

void NoteChange(json& alert, const std::string& principal, const char* action, const std::string& text) {
  alert["unmapped"]["history"].push_back(
      {{"ts", Now()}, {"principal", principal}, {"action", action}, {"text", text}});
  SetActivity(alert);
  Touch(alert);
}

void MatchTally::Add(Micros ts) {
  first_seen = count == 0 ? ts : std::min(first_seen, ts);
  last_seen = count == 0 ? ts : std::max(last_seen, ts);
  ++count;
}

void CountMatches(json& alert, const MatchTally& more) {
  const std::int64_t first = FloorDiv(more.first_seen, kMicrosPerMilli);
  const std::int64_t last = FloorDiv(more.last_seen, kMicrosPerMilli);
  json& finding = alert["finding_info"];
  finding["first_seen_time"] = alert["start_time"] = std::min(first, alert.value("start_time", first));
  finding["last_seen_time"] = alert["end_time"] = std::max(last, alert.value("end_time", last));
  finding["related_events_count"] = alert["count"] =
      std::min<std::int64_t>(alert.value("count", 0) + more.count, std::numeric_limits<std::int32_t>::max());
  Touch(alert);
}

void AddEvidence(json& alert, const json& match) {
  if (alert["evidences"].size() >= kMostEvidences) return;
  json data = {{"ts", FormatTime(match.at("ts"))}, {"fields", json::parse(match.value("fields", "{}"))}};
  if (match.contains("uid")) {
    data["uid"] = match.at("uid");
    alert["finding_info"]["related_events"].push_back({{"uid", match.at("uid")}});
  }
  alert["evidences"].push_back(
      {{"uid", match.at("match_id")}, {"name", match.value("table_name", json())}, {"data", data.dump()}});
}

void ForgetMatches(json& alert) {
  for (const char* name : {"count", "start_time", "end_time", "evidences"}) alert.erase(name);
  alert["finding_info"].erase("related_events");
}

void DropEvidence(json& alert) {
  json& finding = alert["finding_info"];
  finding["title"] = finding.at("analytic").at("name");
  finding.erase("related_events");
  alert.erase("evidences");
  alert["unmapped"].erase("key");
  NoteChange(alert, "", kExpired, "its matches passed their retention");
}

bool TellsOfExpiry(const json& entry) { return entry.value("action", "") == kExpired; }

}  // namespace tarn::query
