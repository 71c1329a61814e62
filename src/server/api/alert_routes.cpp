#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <ranges>

#include "lake/alerts.h"
#include "server/api/routes.h"

namespace tarn::server {
namespace {

using nlohmann::json;

lake::AlertCall HowOf(Call& call) { return {call.Query("workgroup").value_or(""), &call.cancel()}; }

std::int64_t NumberOf(const Call& call, const char* name, std::int64_t number) {
  const std::string text = call.Query(name).value_or(std::to_string(number));
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    throw Error(ErrorCode::kUsage, fmt::format("{} takes a whole number", name));
  return number;
}

net::Response List(Call& call) {
  detect::AlertFilter filter{.level = call.Query("level"),
                             .rule = call.Query("rule"),
                             .assignee = call.Query("assignee"),
                             .since = call.Query("since"),
                             .until = call.Query("until")};
  filter.limit = NumberOf(call, "limit", filter.limit);
  filter.offset = NumberOf(call, "offset", filter.offset);
  const std::string statuses = call.Query("status").value_or("");
  for (const auto name : std::views::split(statuses, ','))
    filter.statuses.emplace_back(name.begin(), name.end());
  return JsonResponse(lake::ListAlerts(call.lake(), filter, HowOf(call)));
}

net::Response Show(Call& call) {
  return JsonResponse(lake::ShowAlert(call.lake(), call.Path("id"),
                                      NumberOf(call, "events", detect::kEventsShown), HowOf(call)));
}

net::Response Triage(Call& call) {
  const json body = ReadFields(call, {"ids", "status", "assignee", "comment"});
  const detect::Triage triage{body.at("ids").get<std::vector<std::string>>(), Optional(body, "status"),
                              Optional(body, "assignee"), Optional(body, "comment")};
  return JsonResponse(lake::TriageAlerts(call.lake(), triage, HowOf(call)));
}

net::Response Suppress(Call& call) {
  const json body = ReadFields(call, {"rule_id", "fields", "reason", "expires"});
  detect::SuppressionRequest request{.rule = body.value("rule_id", ""), .reason = body.at("reason")};
  request.fields = body.value("fields", request.fields);
  request.expires = body.value("expires", request.expires);
  return JsonResponse(lake::SuppressAlerts(call.lake(), request, HowOf(call)));
}

net::Response ListSuppressions(Call& call) {
  return JsonResponse(lake::ListAlertSuppressions(call.lake(), call.Query("all") == "true", HowOf(call)));
}

net::Response Unsuppress(Call& call) {
  return JsonResponse(lake::RemoveAlertSuppression(call.lake(), call.Path("id"), HowOf(call)));
}

}  // namespace

void AddAlertRoutes(Routes& routes) {
  routes.insert(routes.end(), {
                                  {"GET", "/api/v1/alerts", List},
                                  {"POST", "/api/v1/alerts/triage", Triage},
                                  {"GET", "/api/v1/alerts/suppressions", ListSuppressions},
                                  {"POST", "/api/v1/alerts/suppressions", Suppress},
                                  {"DELETE", "/api/v1/alerts/suppressions/{id}", Unsuppress},
                                  {"GET", "/api/v1/alerts/{id}", Show},
                              });
}

}  // namespace tarn::server
