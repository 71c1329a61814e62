#include "cli/destinations_command.h"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/interrupt.h"
#include "cli/remote.h"
#include "cli/terminal.h"
#include "query/row_stream.h"
#include "server/delivery/answers.h"

namespace tarn::cli {
namespace {

using Json = nlohmann::json;
using query::CountColumn;
using query::TextColumn;
using query::TimeColumn;

constexpr const char* kFooter = R"(Examples:
  tarn destinations
  tarn destinations test soc
  tarn destinations failed soc
  tarn destinations retry soc

Destinations are in the section `alerts` of tarn.yml. A server sends to them, and
so does `tarn detect once`. For administrators.)";

void Print(Format format, Output& out, const std::vector<query::Column>& columns, const Json& objects) {
  const auto printer = MakePrinter(format, out);
  query::RowStream rows(*printer, columns);
  for (const Json& object : objects) {
    std::vector<std::optional<std::string>> cells;
    for (const query::Column& column : columns) {
      const Json& cell = object.at(column.name);
      cells.emplace_back();
      if (!cell.is_null()) cells.back() = cell.is_string() ? cell.get<std::string>() : cell.dump();
    }
    rows.Write(cells);
  }
  rows.End();
}

void PrintList(Format format, Output& out, const Json& destinations) {
  std::vector<query::Column> columns = {
      TextColumn("name"),    TextColumn("type"),       CountColumn("sent"),          CountColumn("backlog"),
      CountColumn("failed"), TextColumn("last_error"), TimeColumn("last_error_time")};
  // A terminal has no room for these.
  if (format != Format::kTable) {
    columns.insert(columns.end(), {TextColumn("as"), CountColumn("withheld"), TimeColumn("oldest"),
                                   TimeColumn("next_attempt"), TimeColumn("last_sent")});
  }
  Print(format, out, columns, destinations);
  if (destinations.empty()) PrintMessage("note", "tarn.yml has nothing under alerts.destinations");
}

Json Ask(const CommonArguments& common, const std::string& name, const std::string& verb) {
  if (!common.server) return server::AnswerOfDestinations(OpenLake(common), name, verb, &Interruption());
  const std::string target = verb == "list" ? "" : "/" + net::PercentEncode(name) + "/" + verb;
  return Remote(*common.server)
      .Ask(verb == "list" || verb == "failed" ? "GET" : "POST", "/api/v1/destinations" + target, nullptr);
}

ExitStatus Run(const CommonArguments& common, const std::string& name, const std::string& verb, Output& out) {
  const Json answer = Ask(common, name, verb);
  const Format format = common.format.value_or(Format::kTable);
  if (verb == "list") {
    PrintList(format, out, answer.at("destinations"));
  } else if (verb == "failed") {
    Print(format, out,
          {TextColumn("alert_id"), TimeColumn("queued"), CountColumn("attempts"), TimeColumn("last_attempt"),
           TextColumn("error")},
          answer.at("failed"));
  } else if (verb == "test") {
    if (!answer.at("delivered").get<bool>())
      throw Error(ErrorCode::kStorage,
                  name + " did not take the test alert: " + answer.at("error").get<std::string>());
    PrintMessage("sent", "a test alert to " + name);
  } else {
    const std::string done = verb == "retry" ? "retried" : "discarded";
    if (format != Format::kTable) Print(format, out, {CountColumn(done)}, Json::array({answer}));
    const std::string alerts = Counted(answer.at(done).get<std::int64_t>(), "failed alert");
    if (verb == "discard") PrintMessage(done, alerts);
    if (verb == "retry")
      PrintMessage("due now", alerts + " and the backlog; a server or `tarn detect once` sends them");
  }
  return ExitStatus::kDone;
}

}  // namespace

void AddDestinationsCommand(CommandList& commands) {
  struct Arguments {
    CLI::App* command = nullptr;
    std::string name;
  };
  const auto arguments = std::make_shared<Arguments>();
  const auto run = [arguments](const CommonArguments& common, Output& out) {
    const std::vector<CLI::App*> verbs = arguments->command->get_subcommands();
    return Run(common, arguments->name, verbs.empty() ? "list" : verbs[0]->get_name(), out);
  };
  CLI::App* command = arguments->command =
      commands.Add("destinations", "List, test and retry the places that alerts are sent to", run)
          ->footer(kFooter);
  AddVerb(command, "list", "List them with their backlog and last error (the default)");
  for (const auto& [verb, description] :
       {std::pair("test", "Send one a made-up alert"),
        std::pair("failed", "List the alerts that were given up"),
        std::pair("retry", "Make those and the backlog due now"), std::pair("discard", "Forget those")})
    AddVerb(command, verb, description)
        ->add_option("NAME", arguments->name, "As in tarn.yml")
        ->required()
        ->type_name("");
  command->require_subcommand(0, 1);
}

}  // namespace tarn::cli
