#include "cli/command_list.h"

namespace tarn::cli {

void AddUpkeepCommands(CommandList&) {}

}  // namespace tarn::cli
