#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/alert_printing.h"
#include "cli/command_list.h"
#include "cli/interrupt.h"
#include "cli/remote.h"
#include "cli/reporting.h"
#include "cli/terminal.h"
#include "lake/alerts.h"

namespace tarn::cli {
namespace {

using nlohmann::json;
using Parameters = std::map<std::string, std::optional<std::string>>;

constexpr const char* kFooter = R"(Examples:
  tarn alerts list --status open --level high --since 7d
  tarn alerts show 3f2a
  tarn alerts assign me 3f2a 91c0
  tarn alerts close 3f2a -m "Key rotated"
  tarn alerts suppress --rule root-login --field sourceIPAddress=192.0.2.7 \
      --reason "Quarterly drill" --expires 2d

An ID may be cut to its first four digits.)";

struct StatusVerb {
  const char* name;
  const char* status;
  const char* description;
};

constexpr std::array<StatusVerb, 4> kStatusVerbs = {{
    {"ack", "in_progress", "Mark alerts as in progress"},
    {"close", "resolved", "Mark alerts as resolved, until a new match reopens one"},
    {"archive", "archived", "Close alerts for good, as false positives"},
    {"reopen", "new", "Mark alerts as new"},
}};

struct Arguments {
  CLI::App* command = nullptr;
  std::string workgroup;
  detect::AlertFilter filter;
  std::string id;
  std::int64_t events = detect::kEventsShown;
  detect::Triage triage;
  detect::SuppressionRequest suppression;
  std::vector<std::string> fields;
  bool all = false;
};

/// Asks the lake, or a server.
class Desk {
 public:
  Desk(const CommonArguments& common, const Arguments& arguments)
      : common_(common), arguments_(arguments), call_{arguments.workgroup, &Interruption()} {}

  json List() const {
    const detect::AlertFilter& filter = arguments_.filter;
    if (!common_.server) return lake::ListAlerts(OpenLake(common_), filter, call_);
    return Ask("GET", "", nullptr,
               {{"status", fmt::to_string(fmt::join(filter.statuses, ","))},
                {"level", filter.level},
                {"rule", filter.rule},
                {"assignee", filter.assignee},
                {"since", filter.since},
                {"until", filter.until},
                {"limit", std::to_string(filter.limit)},
                {"offset", std::to_string(filter.offset)}});
  }

  json Show() const {
    if (!common_.server) return lake::ShowAlert(OpenLake(common_), arguments_.id, arguments_.events, call_);
    return Ask("GET", "/" + net::PercentEncode(arguments_.id), nullptr,
               {{"events", std::to_string(arguments_.events)}});
  }

  json Triage(const detect::Triage& triage) const {
    if (!common_.server) return lake::TriageAlerts(OpenLake(common_), triage, call_);
    json body = {{"ids", triage.ids}};
    if (triage.status) body["status"] = *triage.status;
    if (triage.assignee) body["assignee"] = *triage.assignee;
    if (triage.comment) body["comment"] = *triage.comment;
    return Ask("POST", "/triage", body);
  }

  json Suppress(const detect::SuppressionRequest& request) const {
    if (!common_.server) return lake::SuppressAlerts(OpenLake(common_), request, call_);
    return Ask("POST", "/suppressions",
               {{"rule_id", request.rule},
                {"fields", request.fields},
                {"reason", request.reason},
                {"expires", request.expires}});
  }

  json Suppressions() const {
    if (!common_.server) return lake::ListAlertSuppressions(OpenLake(common_), arguments_.all, call_);
    return Ask("GET", "/suppressions", nullptr, {{"all", fmt::to_string(arguments_.all)}});
  }

  json Unsuppress() const {
    if (!common_.server) return lake::RemoveAlertSuppression(OpenLake(common_), arguments_.id, call_);
    return Ask("DELETE", "/suppressions/" + net::PercentEncode(arguments_.id), nullptr);
  }

 private:
  json Ask(const char* method, const std::string& path, const json& body,
           const Parameters& parameters = {}) const {
    std::string target =
        fmt::format("/api/v1/alerts{}?workgroup={}", path, net::PercentEncode(call_.workgroup));
    for (const auto& [name, value] : parameters) {
      if (value) target += fmt::format("&{}={}", name, net::PercentEncode(*value));
    }
    return Remote(*common_.server).Ask(method, target, body);
  }

  const CommonArguments& common_;
  const Arguments& arguments_;
  lake::AlertCall call_;
};

detect::SuppressionRequest SuppressionOf(const Arguments& arguments) {
  detect::SuppressionRequest request = arguments.suppression;
  for (const std::string& field : arguments.fields) {
    const std::size_t sign = field.find('=');
    if (sign == std::string::npos) throw Error(ErrorCode::kUsage, "--field takes NAME=VALUE");
    if (!request.fields.emplace(field.substr(0, sign), field.substr(sign + 1)).second) {
      throw Error(ErrorCode::kUsage, "--field names " + field.substr(0, sign) + " twice",
                  Hint{"a match must have all the values, so make a suppression for each"});
    }
  }
  return request;
}

void RunTriage(const Desk& desk, const std::string& verb, detect::Triage triage) {
  std::string outcome = triage.assignee ? "assigned to " + *triage.assignee : "commented on";
  for (const StatusVerb& each : kStatusVerbs) {
    if (verb == each.name) outcome = "now " + triage.status.emplace(each.status);
  }
  PrintMessage("done", Counted(std::ssize(desk.Triage(triage).at("ids")), "alert") + " " + outcome);
}

ExitStatus Run(const CommonArguments& common, const Arguments& arguments, Output& out) {
  const Desk desk(common, arguments);
  const Format format = common.format.value_or(Format::kTable);
  const std::string verb = arguments.command->get_subcommands().at(0)->get_name();
  if (verb == "list") {
    PrintAlerts(desk.List(), format, out);
  } else if (verb == "show") {
    PrintAlert(desk.Show(), format, out);
  } else if (verb == "suppress") {
    const json made = desk.Suppress(SuppressionOf(arguments));
    if (made.contains("warning")) PrintMessage("warning", made.value("warning", ""));
    PrintAlertSuppressions(json::array({made}), ForOneRow(common), out);
  } else if (verb == "suppressions") {
    PrintAlertSuppressions(desk.Suppressions().at("suppressions"), format, out);
  } else if (verb == "unsuppress") {
    PrintMessage("done", "the suppression " + desk.Unsuppress().value("id", "") + " has ended");
  } else {
    RunTriage(desk, verb, arguments.triage);
  }
  return ExitStatus::kDone;
}

void AddReading(CLI::App* alerts, Arguments& arguments) {
  detect::AlertFilter& filter = arguments.filter;
  CLI::App* list = AddVerb(alerts, "list", "List alerts, those with the latest matches first");
  list->add_option("--status", filter.statuses, "open, new, in_progress, suppressed, resolved or archived")
      ->delimiter(',')
      ->type_name("NAME");
  list->add_option("--level", filter.level, "This level and above")->type_name("NAME");
  list->add_option("--rule", filter.rule, "A rule's id or title")->type_name("RULE");
  list->add_option("--assignee", filter.assignee, "A name, me or none")->type_name("NAME");
  list->add_option("--since", filter.since, "A time, a date, or an age such as 7d")->type_name("TIME");
  list->add_option("--until", filter.until, "The same")->type_name("TIME");
  list->add_option("--limit", filter.limit, "How many to list (100)")->type_name("N");
  list->add_option("--offset", filter.offset, "How many to pass over")->type_name("N");
  CLI::App* show = AddVerb(alerts, "show", "Print an alert with its history, rule and events");
  show->add_option("ID", arguments.id, "An alert's")->required()->type_name("");
  show->add_option("--events", arguments.events, "How many to fetch (10)")->type_name("N");
}

void AddTriage(CLI::App* alerts, detect::Triage& triage) {
  const auto add_rest = [&](CLI::App* verb) {
    verb->add_option("ID", triage.ids, "One or more alerts'")->required()->type_name("");
    return verb->add_option("-m,--comment", triage.comment, "A comment for each")->type_name("TEXT");
  };
  for (const StatusVerb& verb : kStatusVerbs) add_rest(AddVerb(alerts, verb.name, verb.description));
  CLI::App* assign = AddVerb(alerts, "assign", "Give alerts to someone");
  assign->add_option("WHO", triage.assignee, "A name, me or none")->required()->type_name("");
  add_rest(assign);
  add_rest(AddVerb(alerts, "comment", "Comment on alerts"))->required();
}

void AddSuppressing(CLI::App* alerts, Arguments& arguments) {
  detect::SuppressionRequest& request = arguments.suppression;
  CLI::App* suppress = AddVerb(alerts, "suppress", "Have some alerts recorded and not sent, for a time");
  suppress->add_option("--rule", request.rule, "A rule's id, name or title; by default any")
      ->type_name("RULE");
  suppress
      ->add_option("--field", arguments.fields, "A value that matches must have, in a field that they carry")
      ->allow_extra_args(false)
      ->type_name("NAME=VALUE");
  suppress->add_option("--reason", request.reason, "Why")->required()->type_name("TEXT");
  suppress->add_option("--expires", request.expires, "After how long, or when (7d)")->type_name("TIME");
  AddVerb(alerts, "suppressions", "List the suppressions that are in force")
      ->add_flag("--all", arguments.all, "Also those that have ended");
  AddVerb(alerts, "unsuppress", "End a suppression now")
      ->add_option("ID", arguments.id, "A suppression's")
      ->required()
      ->type_name("");
}

}  // namespace

void AddAlertsCommand(CommandList& commands) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* alerts = arguments->command = commands.Add(
      "alerts", "List, triage and suppress alerts",
      [arguments](const CommonArguments& common, Output& out) { return Run(common, *arguments, out); });
  alerts->footer(kFooter)
      ->add_option("--workgroup", arguments->workgroup, "Run under this workgroup's limits")
      ->type_name("NAME");
  AddReading(alerts, *arguments);
  AddTriage(alerts, arguments->triage);
  AddSuppressing(alerts, *arguments);
}

}  // namespace tarn::cli
