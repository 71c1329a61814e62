#include "query/commands/command.h"

namespace tarn::query {

std::vector<Command> WriteCommands() { return {}; }

}  // namespace tarn::query
