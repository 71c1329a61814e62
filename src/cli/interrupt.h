#pragma once

#include "base/cancel.h"

namespace tarn::cli {

/// Set by Ctrl-C, and by SIGTERM where that is caught.
CancelToken& Interruption();

/// For one command: SIGINT and SIGTERM cancel it. If it has not stopped a second later, another signal ends
/// the process at once.
void CatchInterruptsForCommand();

/// For the shell, which Ctrl-C never ends.
void CatchInterruptsForShell();

}  // namespace tarn::cli
