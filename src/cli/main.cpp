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

constexpr const char* kIngestFooter = R"(Examples:
  tarn ingest aws_cloudtrail ./cloudtrail/
  tarn ingest auto ./mixed-logs/
  tarn ingest aws_elb s3://bucket/AWSLogs/ 'old/*.log.gz'
  cat flows.txt | tarn ingest aws_vpcflow - --fields 'start srcaddr dstaddr bytes'

Files may be plain, gzip or zstd. Running it again stores only what is new.)";

constexpr const char* kSqlFooter = R"(Examples:
  tarn sql "SHOW TABLES; DESCRIBE aws_cloudtrail"
  tarn sql --stats "SELECT count(*) FROM aws_waf WHERE ts > now() - INTERVAL 1 DAY"
  tarn sql --format jsonl -f hunt.sql
  tarn sql --output events.parquet "SELECT * FROM aws_cloudtrail"
  tarn sql --as raj "SELECT * FROM curated.orders"

Without SQL it reads standard input, or opens a shell on a terminal.)";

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

    ingest_ = AddCommand(app_, "ingest", "Load log files into a source's table")->footer(kIngestFooter);
    ingest_
        ->add_option("SOURCE", ingest_arguments_.request.source,
                     "One of `tarn sources`, or auto to recognise each file's")
        ->required()
        ->type_name("");
    ingest_
        ->add_option("PATH", ingest_arguments_.request.paths, "Files, folders, globs, s3:// locations, or -")
        ->required()
        ->type_name("");
    ingest_
        ->add_option("--fields", ingest_arguments_.request.fields,
                     "The field order of files that have no header")
        ->type_name("NAMES");
    ingest_->add_flag("--dedupe", ingest_arguments_.request.dedupe,
                      "Leave out events that the table has already");
    ingest_->add_flag("--archive", ingest_arguments_.request.archive,
                      "Keep a copy of each file in the raw zone");
    ingest_->add_option("--threads", ingest_arguments_.threads, "How many to use; by default one a core")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");

    sql_ = AddCommand(app_, "sql", "Run SQL, or open a shell")->footer(kSqlFooter);
    sql_->add_option("SQL", sql_arguments_.sql, "Statements, separated by semicolons")->type_name("");
    sql_->add_option("-f,--file", sql_arguments_.file, "Read the statements from a file")->type_name("FILE");
    sql_->add_option("-o,--output", sql_arguments_.output, "Write to a .parquet, .csv, .json or .jsonl file")
        ->type_name("FILE");
    sql_->add_option("--workgroup", sql_arguments_.workgroup, "Run under this workgroup's limits")
        ->type_name("NAME");
    sql_->add_flag("--stats", sql_arguments_.stats, "End standard error with what was scanned, as JSON");

    sources_ = AddCommand(app_, "sources", "List the kinds of log that can be ingested");
    AddSourceCommands(*this);

    CLI::App* table = AddCommand(app_, "table", "Locate or register a table")->require_subcommand(1);
    AddCommand(*table, "metadata-location", "Print its current metadata file, for other Iceberg readers")
        ->add_option("DB.TABLE", table_name_, "Such as logs.aws_cloudtrail")
        ->required()
        ->type_name("");
    register_ = AddCommand(*table, "register", "Make another writer's Iceberg table readable here");
    register_->add_option("DB.TABLE", table_name_, "Its name in this lake")->required()->type_name("");
    register_->add_option("METADATA_FILE", metadata_file_, "Its current *.metadata.json, on disk or s3://")
        ->required()
        ->type_name("");
    register_->add_flag("--adopt", adopt_,
                        "Take it over: this lake then changes it, keeps it up and may remove its files");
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
    return actions_.emplace(AddCommand(app_, name, description), std::move(action)).first->first;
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
    if (common_.format == Format::kParquet && !*sql_) {
      throw Error(ErrorCode::kUsage, "only `tarn sql` writes Parquet", Hint{"use table, csv, json or jsonl"});
    }

    if (common_.server && common_.principal)
      throw Error(ErrorCode::kUsage, "a server knows its caller by TARN_TOKEN, so --server takes no --as");

    if (const auto action = actions_.find(app_.get_subcommands()[0]); action != actions_.end())
      return action->second(common_, out);
    if (*ingest_) return RunIngest(common_, ingest_arguments_, out);
    if (*sql_) {
      RunSql(common_, sql_arguments_, out);
    } else if (*sources_) {
      RunSources(common_, out);
    } else if (*register_) {
      RunRegister(common_, table_name_, metadata_file_, adopt_);
    } else {
      RunMetadataLocation(common_, table_name_, out);
    }
    return ExitStatus::kDone;
  }

 private:
  CLI::App* AddCommand(CLI::App& parent, const std::string& name, const std::string& description) {
    return AddCommonOptions(parent.add_subcommand(name, description)->footer(""));
  }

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
  CLI::App* ingest_ = nullptr;
  CLI::App* sql_ = nullptr;
  CLI::App* sources_ = nullptr;
  CLI::App* register_ = nullptr;
  std::map<CLI::App*, Action> actions_;
  CommonArguments common_;
  IngestArguments ingest_arguments_;
  SqlArguments sql_arguments_;
  std::string table_name_;
  std::string metadata_file_;
  bool adopt_ = false;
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
