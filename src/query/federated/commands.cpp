#include "query/commands/command.h"

namespace tarn::query {

std::vector<Command> FederationCommands() { return {}; }

}  // namespace tarn::query
