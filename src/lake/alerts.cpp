#include "lake/alerts.h"

#include <nlohmann/json.hpp>

#include "detect/alerts/queue.h"
#include "detect/alerts/suppressions.h"
#include "lake/rules.h"
#include "lake/state.h"
#include "query/alerts/json_rows.h"

namespace tarn::lake {
namespace {

using nlohmann::json;
using query::StatementContext;

/// `subject` is for the audit log, which keeps only so much of what was typed.
json Run(const Lake& lake, const AlertCall& call, const std::string& action, const std::string& subject,
         const std::function<json(StatementContext&)>& work) {
  constexpr std::size_t kLongestSubject = 200;
  const query::Errand errand{
      .session = {.principal = lake.principal(), .workgroup = call.workgroup},
      .action = action,
      .text = subject.empty() ? action : action + " " + query::JsonText(subject.substr(0, kLongestSubject)),
      .cancel = call.cancel};
  json answer;
  RunInStatement(lake.state().Queries(), errand, [&](StatementContext& context) { answer = work(context); });
  return answer;
}

}  // namespace

json ListAlerts(const Lake& lake, const detect::AlertFilter& filter, const AlertCall& call) {
  return Run(lake, call, "list alerts", "",
             [&](StatementContext& context) { return detect::ListAlerts(context, filter); });
}

json ShowAlert(const Lake& lake, const std::string& id, std::int64_t most_events, const AlertCall& call) {
  return Run(lake, call, "show alert", id,
             [&](StatementContext& context) { return detect::ShowAlert(context, id, most_events); });
}

json TriageAlerts(const Lake& lake, const detect::Triage& triage, const AlertCall& call) {
  return Run(lake, call, "triage", "",
             [&](StatementContext& context) { return detect::TriageAlerts(context, triage); });
}

json SuppressAlerts(const Lake& lake, const detect::SuppressionRequest& request, const AlertCall& call) {
  return Run(lake, call, "suppress alerts", request.rule, [&](StatementContext& context) {
    json made = detect::AddSuppression(context, request);
    try {
      if (detect::NamesNoRule(context, request.rule, [&] { return FindOwnRules(lake); })) {
        made["warning"] = "no rule file or saved list has the id, name or title " +
                          query::JsonText(request.rule) +
                          "; the suppression will cover a rule that gets it later";
      }
    } catch (const Error&) {
      // The suppression is stored, and `tarn detect status` tells of rules that cannot be read.
    }
    return made;
  });
}

json ListAlertSuppressions(const Lake& lake, bool ended_too, const AlertCall& call) {
  return Run(lake, call, "list alert suppressions", "", [&](StatementContext& context) {
    return json{{"suppressions", detect::ListSuppressions(context, ended_too)}};
  });
}

json RemoveAlertSuppression(const Lake& lake, const std::string& id, const AlertCall& call) {
  return Run(lake, call, "unsuppress alerts", id,
             [&](StatementContext& context) { return detect::RemoveSuppression(context, id); });
}

}  // namespace tarn::lake
