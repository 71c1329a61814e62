#include "query/commands/command.h"

#include <algorithm>
#include <functional>

namespace tarn::query {
namespace {

std::vector<Command> LongestFirst() {
  std::vector<Command> all;
  for (const auto family :
       {DefinitionCommands, ExternalCommands, FederationCommands, UpkeepCommands, WriteCommands}) {
    std::ranges::copy(family(), std::back_inserter(all));
  }
  std::ranges::sort(all, std::greater(), [](const Command& command) { return command.phrase.size(); });
  return all;
}

}  // namespace

bool RunCommand(std::string_view statement, StatementContext& context) {
  static const std::vector<Command> commands = LongestFirst();
  Cursor sql(statement);
  const auto command = std::ranges::find_if(commands, [&](const Command& c) { return sql.Take(c.phrase); });
  if (command == commands.end()) return false;
  command->run(sql, context);
  return true;
}

}  // namespace tarn::query
