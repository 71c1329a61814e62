#include "query/commands/command.h"

namespace tarn::query {

std::vector<Command> DefinitionCommands() { return {}; }

}  // namespace tarn::query
