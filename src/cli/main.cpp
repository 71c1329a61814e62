#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <map>

#include "base/text.h"
#include "cli/command_list.h"
#include "cli/destinations_command.h"
#include "cli/interrupt.h"
#include "cli/replay_command.h"
#include "cli/terminal.h"

namespace tarn::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  tarn ingest aws_cloudtrail ./cloudtrail/
  tarn sql "SELECT api.operation, count(*) FROM aws_cloudtrail GROUP BY 1"
  tarn sql

Exit status: 0 done, 1 failed, 2 wrong usage, 3 finished but some input was
quarantined or unreadable. `tarn COMMAND --help` says more.)";

/// Leaves the examples' lines as they are written.
class HelpFormatter final : public CLI::Formatter {
 public:
  HelpFormatter() { enable_footer_formatting(false); }
};

class CommandLine final : public CommandList {
 public:
  CommandLine() {
    const char* lake = std::getenv("TARN_LAKE");
    common_.lake = lake != nullptr && *lake != '\0' ? lake : "./lake";
    app_.formatter(std::make_shared<HelpFormatter>());
    app_.set_version_flag("--version", "tarn " TARN_VERSION);
    AddCommonOptions(app_.footer(kFooter));

    AddIngestCommand(*this);
    AddSqlCommand(*this);
    AddSourceCommands(*this);
    AddTableCommands(*this);
    AddDetectCommand(*this);
    AddAlertsCommand(*this);
    AddSearchCommands(*this);
    AddReplayCommand(*this);
    AddCrawlCommand(*this);
    AddDestinationsCommand(*this);
    AddUpkeepCommands(*this);
    AddPolicyCommands(*this);
    AddServeCommand(*this);
    AddTokenCommands(*this);
    AddBackupCommands(*this);
    AddCatalogCommand(*this);
    AddGlueCommand(*this);
    AddCompletionCommand(*this);
    app_.require_subcommand(0, 1);
  }

  CLI::App* Add(const std::string& name, const std::string& description, Action action) override {
    CLI::App* command = AddCommonOptions(app_.add_subcommand(name, description)->footer(""));
    actions_.emplace(command, std::move(action));
    return command;
  }

  ExitStatus Run(int argc, char** argv, Output& out) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      app_.exit(request, text);
      out.Write(text.str());
      return ExitStatus::kDone;
    } catch (const CLI::ParseError& error) {
      const std::string command =
          app_.get_subcommands().empty() ? "" : app_.get_subcommands()[0]->get_name() + " ";
      throw Error(ErrorCode::kUsage, error.what(), Hint{"see `tarn " + command + "--help`"});
    }
    if (app_.get_subcommands().empty()) {
      std::cerr << app_.help();
      return ExitStatus::kUsage;
    }
    CLI::App* command = app_.get_subcommands()[0];
    if (common_.format == Format::kParquet && command->get_name() != "sql") {
      throw Error(ErrorCode::kUsage, "only `tarn sql` writes Parquet", Hint{"use table, csv, json or jsonl"});
    }

    if (common_.server && common_.principal)
      throw Error(ErrorCode::kUsage, "a server knows its caller by TARN_TOKEN, so --server takes no --as");

    return actions_.at(command)(common_, out);
  }

 private:
  CLI::App* AddCommonOptions(CLI::App* command) {
    command->add_option("--lake", common_.lake, "The lake's folder; by default $TARN_LAKE, or ./lake")
        ->type_name("PATH");
    command
        ->add_option_function<std::string>(
            "--format", [this](const std::string& name) { common_.format = ParseFormat(name); },
            "table (the default), csv, json or jsonl; for sql also parquet")
        ->type_name("FORMAT");
    command
        ->add_option_function<std::string>(
            "--as", [this](const std::string& name) { common_.principal = name; },
            "Act as this user or role, rather than as the lake's owner")
        ->type_name("PRINCIPAL");
    command->add_option("--server", common_.server, "Ask this `tarn serve`, as the holder of $TARN_TOKEN")
        ->type_name("URL");
    return command;
  }

  static Format ParseFormat(const std::string& name) {
    const std::map<std::string, Format> formats = {{"table", Format::kTable},
                                                   {"csv", Format::kCsv},
                                                   {"json", Format::kJson},
                                                   {"jsonl", Format::kJsonLines},
                                                   {"parquet", Format::kParquet}};
    if (const auto format = formats.find(ToLower(name)); format != formats.end()) return format->second;
    throw Error(ErrorCode::kUsage, "there is no format '" + name + "'",
                Hint{"use table, csv, json, jsonl or parquet"});
  }

  CLI::App app_{"Tarn: a security data lake. Logs in, Iceberg tables on disk or S3, SQL out.", "tarn"};
  std::map<CLI::App*, Action> actions_;
  CommonArguments common_;
};

/// Otherwise one of the lake's files could take a closed stream's number, and get what is printed.
void OccupyClosedStreams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

ExitStatus Main(int argc, char** argv) {
  Output out;
  try {
    OccupyClosedStreams();
    UseUtf8();
    CatchInterruptsForCommand();
    // Both then show as a failed write, which can be cleaned up after.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    const ExitStatus status = CommandLine().Run(argc, argv, out);
    out.Commit();
    return status;
  } catch (const Error& error) {
    if (out.reader_gone()) return ExitStatus::kDone;
    PrintError(error);
    return error.code() == ErrorCode::kUsage ? ExitStatus::kUsage : ExitStatus::kFailed;
  } catch (const std::bad_alloc&) {
    PrintError(Error(ErrorCode::kLimitExceeded, "out of memory"));
  } catch (const std::exception& error) {
    PrintError(Error(ErrorCode::kInternal, error.what()));
  }
  return ExitStatus::kFailed;
}

}  // namespace
}  // namespace tarn::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only the printing of an error could throw.
int main(int argc, char** argv) { return static_cast<int>(tarn::cli::Main(argc, argv)); }
