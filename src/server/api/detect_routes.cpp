#include "server/api/detect_routes.h"

#include <nlohmann/json.hpp>

#include "base/time_range.h"
#include "lake/rules.h"
#include "server/api/result_answer.h"
#include "server/api/result_events.h"
#include "server/api/routes.h"

namespace tarn::server {
namespace {

using detect::BacktestRequest;
using nlohmann::json;

constexpr std::size_t kLongestRules = 32 * kMiB;

detect::RuleChoice ReadChoice(const json& body) {
  detect::RuleChoice choice{.only = body.value("only", std::vector<std::string>())};
  if (!body.contains("files")) return choice;
  std::vector<detect::RuleFile>& files = choice.files.emplace();
  for (const json& file : body.at("files")) files.push_back({file.at("name"), file.at("text")});
  return choice;
}

BacktestRequest::Report ReadReport(const std::string& name) {
  if (name == "matches") return BacktestRequest::Report::kMatches;
  if (name == "alerts") return BacktestRequest::Report::kAlerts;
  if (name == "rules") return BacktestRequest::Report::kRules;
  throw Error(ErrorCode::kUsage, "report must be matches, alerts or rules");
}

net::Response Check(Call& call) {
  const detect::RuleChoice choice = ReadChoice(ReadFields(call, {"files", "only"}));
  json rules = json::array();
  for (const detect::RuleStanding& standing : lake::CheckRules(call.lake(), choice, &call.cancel()))
    rules.push_back(WriteStanding(standing, !choice.only.empty()));
  return JsonResponse({{"rules", std::move(rules)}});
}

net::Response Run(Call& call) {
  const json body = ReadFields(call, {"files", "only", "since", "until", "report", "workgroup", "stream"});
  const auto request = std::make_shared<BacktestRequest>(
      BacktestRequest{.rules = ReadChoice(body),
                      .range = ReadTimeRange(Optional(body, "since"), Optional(body, "until"), ""),
                      .report = ReadReport(body.value("report", "matches")),
                      .workgroup = body.value("workgroup", ""),
                      .cancel = &call.cancel()});
  ResultWork work = [&call, request](query::ResultSink& sink) {
    int invalid = 0;
    request->on_standing = [&](const detect::RuleStanding& standing) {
      if (standing.state == detect::RuleStanding::State::kInvalid) ++invalid;
    };
    json stats = WriteStats(call.lake().Backtest(*request, sink));
    return json{{"stats", std::move(stats)}, {"invalid_rules", invalid}};
  };
  return body.value("stream", false) ? StreamedAnswer(std::move(work)) : WholeAnswer(work);
}

}  // namespace

json WriteStanding(const detect::RuleStanding& standing, bool with_text) {
  const detect::Rule& rule = *standing.rule;
  json written = {{"rule_id", rule.id},
                  {"title", rule.title},
                  {"kind", NameOf(rule.kind)},
                  {"level", NameOf(rule.level)},
                  {"state", NameOf(standing.state)},
                  {"tables", standing.tables},
                  {"reason", standing.reason},
                  {"file", rule.file},
                  {"version", rule.version},
                  {"description", rule.description},
                  {"author", rule.author},
                  {"tags", rule.tags}};
  if (with_text) written["text"] = rule.text;
  return written;
}

void AddDetectRoutes(Routes& routes) {
  routes.push_back({"POST", "/api/v1/detect/check", Check, NativeFailure, kLongestRules});
  routes.push_back({"POST", "/api/v1/detect/run", Run, NativeFailure, kLongestRules});
}

}  // namespace tarn::server
