// `tarn search` and `tarn lists`.

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "cli/command_list.h"
#include "cli/interrupt.h"
#include "cli/remote_result.h"
#include "cli/terminal.h"
#include "lake/lists.h"

namespace tarn::cli {
namespace {

using nlohmann::json;
using query::SearchRequest;

constexpr const char* kSearchFooter = R"(Examples:
  tarn search 203.0.113.77
  tarn search 198.51.100.0/24 'evil[.]example' mira --since 7d
  tarn search --file indicators.csv --summary
  tarn search --list apt-feed --table 'zeek_*' --events --format jsonl
  tarn search --deep AKIAIOSFODNN7EXAMPLE

A value is an address, CIDR, domain, URL, hash, email, user, id or phrase, defanged
or not. A domain stands for its subdomains too. Values are looked for in the fields
that `tarn search --fields` lists. A TIME is 2026-01-31, 2026-01-31T09:00Z, 7d or 12h.
The exit status is 3 if a list had invalid entries, or a table could not be read.)";

constexpr const char* kListsFooter = R"(Examples:
  tarn lists save apt-feed --file indicators.csv --level high --share analyst
  tarn lists save apt-feed --add 203.0.113.77
  tarn search --list apt-feed --summary
  tarn lists list
  tarn lists show apt-feed
  tarn lists drop apt-feed

While `tarn serve` runs, a new event with one of a list's indicators raises an alert.
Only administrators save and drop lists.)";

/// Prints a result, and remembers whether it was said to be incomplete.
class Shown final : public query::ResultSink {
 public:
  Shown(const CommonArguments& common, Output& out)
      : printer_(MakePrinter(common.format.value_or(Format::kTable), out)) {}

  void Begin(const query::ResultHeader& header) override { printer_->Begin(header); }
  void Row(const query::Value& row) override { printer_->Row(row); }
  void End() override { printer_->End(); }
  void Notify(const query::Notice& notice) override {
    warned_ = warned_ || notice.warning;
    PrintMessage(notice.warning ? "warning" : "note", notice.message);
  }

  ExitStatus status() const { return warned_ ? ExitStatus::kSomeInputRejected : ExitStatus::kDone; }

 private:
  std::unique_ptr<query::ResultSink> printer_;
  bool warned_ = false;
};

/// The indicators that either command is given.
struct Given {
  void Declare(CLI::App* command) {
    command->add_option("VALUE", values, "Addresses, CIDRs, domains, URLs, hashes, users, ids or phrases")
        ->type_name("");
    CLI::Option* from =
        command->add_option("-f,--file", file, "A list of them, one a line or CSV; - is standard input")
            ->type_name("LIST");
    command->add_option("--column", column, "The header of the list's column to read")
        ->type_name("NAME")
        ->needs(from);
    command->add_flag("--lenient", lenient, "Take what would be invalid just as it is written");
  }

  std::optional<query::ListText> List() const {
    if (!file) return std::nullopt;
    return query::ListText{query::DecodeListFile(ReadScript(*file, query::kLongestList)), column};
  }

  json Body() const {
    json body = {{"values", values}, {"lenient", lenient}};
    if (std::optional<query::ListText> list = List()) {
      body["text"] = std::move(list->text);
      body["column"] = column;
    }
    return body;
  }

  std::vector<std::string> values;
  std::optional<std::string> file;
  std::string column;
  bool lenient = false;
};

template <typename T>
json OrNull(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

query::Stats Ask(const std::string& server, const char* method, const std::string& route, const json& body,
                 Shown& shown) {
  Remote remote(server);
  return AskForResult(remote, method, "/api/v1/" + route + "?stream=true", body, shown);
}

struct SearchArguments {
  Given given;
  SearchRequest request;
  std::optional<std::string> since;
  std::optional<std::string> until;
  bool summary = false;
  bool fields = false;
  bool stats = false;
};

query::Stats Search(const CommonArguments& common, const SearchArguments& arguments, Shown& shown) {
  SearchRequest request = arguments.request;
  request.range = ReadTimeRange(arguments.since, arguments.until);
  if (arguments.summary) request.view = SearchRequest::View::kSummary;
  if (arguments.fields) request.view = SearchRequest::View::kFields;
  if (common.server) {
    constexpr std::array kViews = {"timeline", "summary", "fields"};
    json body = arguments.given.Body();
    body.update({{"lists", request.saved_lists},
                 {"tables", request.tables},
                 {"since", OrNull(arguments.since)},
                 {"until", OrNull(arguments.until)},
                 {"deep", request.deep},
                 {"view", kViews.at(static_cast<std::size_t>(request.view))},
                 {"limit", OrNull(request.limit)},
                 {"newest_first", request.newest_first},
                 {"events", request.whole_events},
                 {"workgroup", request.workgroup}});
    return Ask(*common.server, "POST", "search", body, shown);
  }
  request.values = arguments.given.values;
  request.list = arguments.given.List();
  request.lenient = arguments.given.lenient;
  request.cancel = &Interruption();
  query::Stats stats = OpenLake(common).Search(request, shown);
  // Whoever opens the folder is the lake's owner, also with --as.
  stats.filtered = false;
  return stats;
}

void AddSearch(CommandList& commands) {
  const auto arguments = std::make_shared<SearchArguments>();
  CLI::App* search = commands.Add("search", "Find indicators in every table, as one timeline",
                                  [arguments](const CommonArguments& common, Output& out) {
                                    Shown shown(common, out);
                                    const query::Stats stats = Search(common, *arguments, shown);
                                    if (arguments->stats) PrintStats(stats);
                                    return shown.status();
                                  });
  SearchRequest& request = arguments->request;
  arguments->given.Declare(search->footer(kSearchFooter));
  search->add_option("--list", request.saved_lists, "A saved list; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
  CLI::Option* summary = search->add_flag("--summary", arguments->summary,
                                          "One row an indicator: first seen, last seen, count and tables");
  search->add_option("--since", arguments->since, "Only events from this time on")->type_name("TIME");
  search->add_option("--until", arguments->until, "Only events before this time")->type_name("TIME");
  search->add_option("--table", request.tables, "Only this table, or those that fit a *; may be repeated")
      ->type_name("TABLE")
      ->allow_extra_args(false)
      ->delimiter(',');
  search->add_flag("--deep", request.deep, "Also look inside all text, `unmapped` too; reads every file");
  search->add_option("--limit", request.limit, "Only the first N events")->type_name("N");
  search->add_flag("--newest-first", request.newest_first, "Begin with the latest event");
  search->add_flag("--events", request.whole_events, "Add each whole event, as JSON");
  search->add_flag("--fields", arguments->fields, "List the fields that are searched")->excludes(summary);
  search->add_option("--workgroup", request.workgroup, "Run under this workgroup's limits")
      ->type_name("NAME");
  search->add_flag("--stats", arguments->stats, "End standard error with what was scanned, as JSON");
}

struct ListArguments {
  CLI::App* command = nullptr;
  Given given;
  lake::ListChange change;
  bool add = false;
  bool remove = false;
  std::optional<std::string> share;
};

void Save(const CommonArguments& common, const ListArguments& arguments, const std::string& route,
          Shown& shown) {
  lake::ListChange change = arguments.change;
  if (arguments.add) change.mode = lake::ListChange::Mode::kAdd;
  if (arguments.remove) change.mode = lake::ListChange::Mode::kRemove;
  if (arguments.share) {
    std::vector<std::string>& readers = change.share.emplace(CLI::detail::split(*arguments.share, ','));
    for (std::string& reader : readers) CLI::detail::trim(reader);
    std::erase(readers, "");
  }
  if (common.server) {
    constexpr std::array kModes = {"replace", "add", "remove"};
    json body = arguments.given.Body();
    body.update({{"mode", kModes.at(static_cast<std::size_t>(change.mode))},
                 {"description", OrNull(change.description)},
                 {"level", OrNull(change.level)},
                 {"window", OrNull(change.window)},
                 {"share", OrNull(change.share)}});
    Ask(*common.server, "PUT", route, body, shown);
    return;
  }
  change.values = arguments.given.values;
  change.list = arguments.given.List();
  change.lenient = arguments.given.lenient;
  lake::SaveList(OpenLake(common), change, shown);
}

ExitStatus RunLists(const CommonArguments& common, const ListArguments& arguments, Output& out) {
  const std::string verb = arguments.command->get_subcommands()[0]->get_name();
  const std::string& name = arguments.change.name;
  const std::string route = verb == "list" ? "lists" : "lists/" + net::PercentEncode(name);
  Shown shown(common, out);
  if (verb == "save") {
    Save(common, arguments, route, shown);
  } else if (common.server) {
    Ask(*common.server, verb == "drop" ? "DELETE" : "GET", route, nullptr, shown);
  } else if (verb == "list") {
    lake::ListLists(OpenLake(common), shown);
  } else {
    (verb == "drop" ? lake::DropList : lake::ShowList)(OpenLake(common), name, shown);
  }
  if (verb == "drop") PrintMessage("dropped", Printable(name));
  return shown.status();
}

void AddLists(CommandList& commands) {
  const auto arguments = std::make_shared<ListArguments>();
  CLI::App* lists = arguments->command = commands.Add(
      "lists", "Save lists of indicators, to search with and to alert on",
      [arguments](const CommonArguments& common, Output& out) { return RunLists(common, *arguments, out); });
  lake::ListChange& change = arguments->change;
  const auto named = [&](const char* verb, const char* description) {
    CLI::App* command = AddVerb(lists, verb, description);
    command->add_option("NAME", change.name, "The list's name")->required()->type_name("");
    return command;
  };
  CLI::App* save =
      named("save", "Create or replace a list; what is not given stays as it is")->footer(kListsFooter);
  arguments->given.Declare(save);
  CLI::Option* add = save->add_flag("--add", arguments->add, "Add these indicators to those that it has");
  save->add_flag("--remove", arguments->remove, "Take these indicators out of it")->excludes(add);
  save->add_option("--level", change.level,
                   "Of its alerts: informational, low, medium (default), high, critical or off")
      ->type_name("LEVEL");
  save->add_option("--window", change.window, "How long events with one indicator share an alert (1h)")
      ->type_name("TIME");
  save->add_option("--share", arguments->share, "The users and roles who may read it, between commas")
      ->type_name("NAMES");
  save->add_option("--description", change.description, "What it is")->type_name("TEXT");
  AddVerb(lists->footer(kListsFooter), "list", "Name the lists");
  named("show", "Print a list's indicators");
  named("drop", "Remove a list");
}

}  // namespace

void AddSearchCommands(CommandList& commands) {
  AddSearch(commands);
  AddLists(commands);
}

}  // namespace tarn::cli
