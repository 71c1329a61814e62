#include "cli/source_commands.h"

#include <CLI/CLI.hpp>

#include "cli/command_list.h"

namespace tarn::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  tarn source new vpn vpn-export.csv
  tarn source test vpn vpn-export.csv
  tarn ingest vpn vpn-export.csv

A source of your own is the file sources/NAME.yml in the lake's folder.)";

constexpr const char* kNewFooter = R"(Examples:
  tarn source new vpn vpn-export.csv
  tarn source new vpn vpn-export.csv --date-order dmy --zone Europe/Berlin
  tarn source new proxy proxy.log.gz --schema ocsf

The sample may be JSON, CSV, TSV, key=value pairs, plain lines or Parquet.)";

constexpr const char* kTestFooter = R"(Examples:
  tarn source test vpn vpn-export.csv
  head -5 vpn-export.csv | tarn source test vpn - --save first_rows
  tarn source test vpn

It also checks the cases in sources/NAME.test.yml. Exit status: 1 if one
differs, 3 if a sample has records that would be quarantined.)";

using Verb = ExitStatus (*)(const CommonArguments&, const SourceArguments&, Output&);

void AddNewOptions(CLI::App* verb, SourceArguments& arguments) {
  ingest::DraftRequest& draft = arguments.draft;
  verb->footer(kNewFooter);
  verb->add_option("SAMPLE", arguments.samples, "A file, a folder or s3:// location of them, or -")
      ->required()
      ->type_name("");
  verb->add_option("--schema", draft.schema, "Name the columns as free (the default), ocsf or ecs")
      ->type_name("SCHEMA");
  verb->add_option("--time", draft.time_fields, "The field with the time; twice for a date and a time of day")
      ->allow_extra_args(false)
      ->type_name("FIELD");
  verb->add_option("--time-format", draft.time_format,
                   "How it is written, such as '%d.%m.%Y %H:%M' or epoch_ms")
      ->type_name("FORMAT");
  verb->add_option("--date-order", draft.date_order, "dmy, mdy or ymd, for dates such as 03/04/2026")
      ->type_name("ORDER");
  verb->add_option("--zone", draft.zone, "Of times without an offset, such as Europe/Berlin; by default UTC")
      ->type_name("ZONE");
  verb->add_option("--read-as", draft.read_as, "json, csv, kv or lines, if the guess is wrong")
      ->type_name("KIND");
  verb->add_flag("--force", arguments.force, "Replace the definition of this name");
  verb->add_flag("--print", arguments.print, "Print the draft, and save nothing");
}

void AddTestOptions(CLI::App* verb, SourceArguments& arguments) {
  verb->footer(kTestFooter);
  verb->add_option("SAMPLE", arguments.samples, "Files, folders, globs, s3:// locations, or -")
      ->type_name("");
  verb->add_option("--rows", arguments.rows, "How many mapped rows to show; by default 3")
      ->check(CLI::Range(0, 100'000).description(""))
      ->type_name("N");
  verb->add_option("--fields", arguments.fields, "The field order of files that have no header")
      ->type_name("NAMES");
  verb->add_option("--save", arguments.save, "Keep the sample and its rows as this case in NAME.test.yml")
      ->type_name("CASE");
}

}  // namespace

void AddSourceCommands(CommandList& commands) {
  commands.Add("sources", "List the kinds of log that can be ingested", RunSources);
  const auto arguments = std::make_shared<SourceArguments>();
  const auto chosen = std::make_shared<Verb>();
  CLI::App* source = commands.Add(
      "source", "Draft, test or show the definition of a kind of log",
      [=](const CommonArguments& common, Output& out) { return (*chosen)(common, *arguments, out); });
  source->footer(kFooter);
  const auto add = [&](const char* name, const char* description, Verb run) {
    CLI::App* verb = AddVerb(source, name, description)->callback([chosen, run] { *chosen = run; });
    if (run != RunSourceList)
      verb->add_option("NAME", arguments->draft.name, "The source, and its table")->required()->type_name("");
    return verb;
  };
  AddNewOptions(add("new", "Draft a definition from a sample", RunSourceNew), *arguments);
  AddTestOptions(add("test", "Show what an ingest would store, and check the saved cases", RunSourceTest),
                 *arguments);
  add("show", "Print a definition", RunSourceShow);
  add("list", "List the sources, and the files of the lake's own", RunSourceList);
}

}  // namespace tarn::cli
