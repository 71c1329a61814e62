#pragma once

#include <map>
#include <string>

#include "cli/command_list.h"

namespace tarn::cli {

/// `tarn detect once` and `tarn detect status`. `actions` gets theirs by the verbs' names.
void AddLiveVerbs(CLI::App* detect, std::map<std::string, CommandList::Action>& actions);

}  // namespace tarn::cli
