#pragma once

#include <functional>
#include <string>

#include "cli/commands.h"

namespace CLI {  // NOLINT(readability-identifier-naming): the library's own name
class App;
}

namespace tarn::cli {

/// Takes the commands, each of which declares its own options.
class CommandList {
 public:
  using Action = std::function<ExitStatus(const CommonArguments&, Output&)>;

  virtual ~CommandList() = default;
  /// Returns the command, which has the common options, for its other options. `action` lives as long.
  virtual CLI::App* Add(const std::string& name, const std::string& description, Action action) = 0;
};

/// A subcommand of what Add() gave. It takes its parent's options too.
CLI::App* AddVerb(CLI::App* command, const char* name, const char* description);

void AddAlertsCommand(CommandList& commands);
void AddBackupCommands(CommandList& commands);
void AddCatalogCommand(CommandList& commands);
void AddCompletionCommand(CommandList& commands);
void AddCrawlCommand(CommandList& commands);
void AddDetectCommand(CommandList& commands);
void AddGlueCommand(CommandList& commands);
void AddIngestCommand(CommandList& commands);
void AddPolicyCommands(CommandList& commands);
void AddSearchCommands(CommandList& commands);
void AddServeCommand(CommandList& commands);
void AddSourceCommands(CommandList& commands);
void AddSqlCommand(CommandList& commands);
void AddTableCommands(CommandList& commands);
void AddTokenCommands(CommandList& commands);
void AddUpkeepCommands(CommandList& commands);

}  // namespace tarn::cli
