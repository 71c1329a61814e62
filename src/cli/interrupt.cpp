#include "cli/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <string_view>

namespace tarn::cli {
namespace {

using Clock = std::chrono::steady_clock;

CancelToken interruption;
std::atomic<Clock::time_point> first_signal;

void Cancel(int /*signal*/) { interruption.Cancel(); }

void CancelOrExit(int /*signal*/) {
  if (!interruption.cancelled()) {
    first_signal = Clock::now();
    interruption.Cancel();
  } else if (Clock::now() - first_signal.load() > std::chrono::seconds(1)) {
    // Not sooner, because one Ctrl-C can arrive twice: from the terminal, and passed on by a parent.
    constexpr std::string_view kMessage = "\nerror [CANCELLED]: cancelled\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
    _exit(1);
  }
}

/// Without SA_RESTART, so that a read or write that is blocked returns.
void Catch(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  sigaction(signal, &action, nullptr);
}

}  // namespace

CancelToken& Interruption() { return interruption; }

void CatchInterruptsForCommand() {
  Catch(SIGINT, CancelOrExit);
  Catch(SIGTERM, CancelOrExit);
}

void CatchInterruptsForShell() {
  Catch(SIGINT, Cancel);
  Catch(SIGTERM, SIG_DFL);
}

}  // namespace tarn::cli
