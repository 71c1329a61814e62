#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <thread>

#include "base/log.h"
#include "base/time.h"
#include "cli/command_list.h"
#include "cli/terminal.h"
#include "lake/first_administrator.h"
#include "server/console/pages.h"
#include "server/server.h"

namespace tarn::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  tarn sql "CREATE USER raj; GRANT POLICY query TO raj; GRANT SELECT ON DATABASE logs TO raj"
  export TARN_TOKEN=$(tarn token create raj)
  tarn serve &
  tarn --server http://127.0.0.1:8181 sql "SHOW TABLES"

It serves the console at /, and /api/v1, /iceberg, /athena, /metrics and
/healthz, and runs the inputs and schedules of tarn.yml. It logs JSON lines to
standard error. SIGTERM or Ctrl-C lets it finish what is running.

Its first start on a lake that has no administrator prints a link that makes
one. `tarn token link` prints another.)";

struct Arguments {
  std::optional<std::string> listen;
  bool routes = false;
  std::optional<std::string> sign_in;
};

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

void AwaitSignal() {
  const sigset_t signals = StopSignals();
  int signal = 0;
  sigwait(&signals, &signal);
}

/// Not at once, because one Ctrl-C can arrive twice: from the terminal, and passed on by a parent.
void ExitOnAnotherSignal() {
  std::thread([since = Now()] {
    do AwaitSignal();
    while (Now() - since < kMicrosPerSecond);
    _exit(1);
  }).detach();
}

void PrintRoutes(const server::Server& server, Format format, Output& out) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [method, path, open] : server.routes())
    rows.push_back({method, path, open ? "false" : "true"});
  PrintRows(format, out,
            {{.name = "method"},
             {.name = "path"},
             {.name = "needs_credential", .kind = query::ValueKind::kBoolean}},
            rows);
}

/// On standard output, since a secret must stay out of the log.
void PrintLink(const std::string& url, const lake::Credential& link, Output& out) {
  out.Write(
      fmt::format("Open the console as {} with this link. It works once, within {} minutes.\n\n  {}\n\n",
                  link.principal.empty() ? "its first administrator" : Printable(link.principal),
                  lake::kLinkLifetime.count(), server::LinkUrl(url, link.secret)));
  out.Flush();
}

ExitStatus Run(const CommonArguments& common, const Arguments& arguments, Output& out) {
  if (common.principal)
    throw Error(ErrorCode::kUsage, "a server acts as each of its callers, so it takes no --as");
  const std::optional<net::Address> listen =
      arguments.listen ? net::ParseAddress(*arguments.listen) : std::nullopt;
  if (arguments.listen && !listen)
    throw Error(ErrorCode::kUsage, "--listen takes HOST:PORT, such as 127.0.0.1:8181");
  // Before any thread starts, so that no signal interrupts one.
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const Lake lake = OpenLake(common);
  server::Server server(lake);
  if (arguments.routes) {
    PrintRoutes(server, common.format.value_or(Format::kTable), out);
    return ExitStatus::kDone;
  }
  // First, so that a wrong name starts nothing.
  std::optional<lake::Credential> link;
  if (arguments.sign_in)
    link = IssueCredential(
        lake, lake::CredentialRequest{*arguments.sign_in, lake::CredentialKind::kLink, lake::kLinkLifetime});
  server.Start(listen);
  try {
    if (!link) link = lake::LinkForFirstStart(lake);
    if (link) PrintLink(server.url(), *link, out);
  } catch (const Error& error) {
    Log(LogLevel::kWarning, "cannot print a link to the console", {{"cause", error.what()}});
  }
  AwaitSignal();
  Log(LogLevel::kInfo, "stopping");
  ExitOnAnotherSignal();
  const bool ended = server.Stop();
  Log(LogLevel::kInfo, ended ? "stopped" : "stopped, and cut off a stalled client");
  if (!ended) _exit(0);
  return ExitStatus::kDone;
}

}  // namespace

void AddServeCommand(CommandList& commands) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = commands.Add(
      "serve", "Serve the lake to a team, its clients and its senders",
      [arguments](const CommonArguments& common, Output& out) { return Run(common, *arguments, out); });
  command->footer(kFooter)
      ->add_option("--listen", arguments->listen, "By default server.listen of tarn.yml, or 127.0.0.1:8181")
      ->type_name("HOST:PORT");
  command
      ->add_option("--sign-in", arguments->sign_in, "Print a link that opens the console as this user, once")
      ->type_name("PRINCIPAL");
  command->add_flag("--routes", arguments->routes, "Only list its routes");
}

}  // namespace tarn::cli
