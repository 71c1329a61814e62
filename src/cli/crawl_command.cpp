#include "cli/command_list.h"

namespace tarn::cli {

void AddCrawlCommand(CommandList&) {}

}  // namespace tarn::cli
