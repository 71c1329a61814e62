#include "query/commands/command.h"

namespace tarn::query {

std::vector<Command> UpkeepCommands() { return {}; }

}  // namespace tarn::query
