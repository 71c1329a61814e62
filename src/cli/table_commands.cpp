#include <CLI/CLI.hpp>

#include "cli/backend.h"
#include "cli/command_list.h"
#include "cli/terminal.h"

namespace tarn::cli {
namespace {

struct Arguments {
  std::string table;
  std::optional<std::string> metadata_file;  ///< Only `register` has one.
  bool adopt = false;
};

void PrintMetadataLocation(const CommonArguments& common, const std::string& table, Output& out) {
  const MetadataLocation metadata = Connect(common)->FindMetadata(table);
  if (!metadata.moved_from.empty()) {
    PrintMessage("warning", "this lake was moved or copied. Its metadata still names files under " +
                                Printable(metadata.moved_from) +
                                ", which is where other Iceberg readers will look");
  }
  if (common.format.value_or(Format::kTable) != Format::kTable) {
    PrintRows(*common.format, out, {{.name = "metadata_location"}}, {{metadata.location}});
    return;
  }
  out.Write(TerminalWidth(out.descriptor()) ? Printable(metadata.location) : metadata.location);
  out.Write("\n");
}

ExitStatus RunTable(const CommonArguments& common, const Arguments& arguments, Output& out) {
  if (!arguments.metadata_file) {
    PrintMetadataLocation(common, arguments.table, out);
    return ExitStatus::kDone;
  }
  Connect(common)->RegisterTable(arguments.table, *arguments.metadata_file, arguments.adopt);
  if (arguments.adopt) {
    PrintMessage("adopted", Printable(arguments.table) + "; from now on only this lake may write to it");
  } else {
    PrintMessage("registered", Printable(arguments.table) + ", read-only");
  }
  return ExitStatus::kDone;
}

}  // namespace

void AddTableCommands(CommandList& commands) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* table = commands.Add(
      "table", "Locate or register a table",
      [arguments](const CommonArguments& common, Output& out) { return RunTable(common, *arguments, out); });
  // Each may stand both before the verb and after it.
  for (const char* option : {"--lake", "--format", "--as", "--server"})
    table->get_option(option)->take_last();
  AddVerb(table, "metadata-location", "Print its current metadata file, for other Iceberg readers")
      ->add_option("DB.TABLE", arguments->table, "Such as logs.aws_cloudtrail")
      ->required()
      ->type_name("");
  CLI::App* enrol = AddVerb(table, "register", "Make another writer's Iceberg table readable here");
  enrol->add_option("DB.TABLE", arguments->table, "Its name in this lake")->required()->type_name("");
  enrol
      ->add_option_function<std::string>(
          "METADATA_FILE", [arguments](const std::string& file) { arguments->metadata_file = file; },
          "Its current *.metadata.json, on disk or s3://")
      ->required()
      ->type_name("");
  enrol->add_flag("--adopt", arguments->adopt,
                  "Take it over: this lake then changes it, keeps it up and may remove its files");
}

}  // namespace tarn::cli
