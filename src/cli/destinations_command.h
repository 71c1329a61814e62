#pragma once

#include "cli/command_list.h"

namespace tarn::cli {

void AddDestinationsCommand(CommandList& commands);

}  // namespace tarn::cli
