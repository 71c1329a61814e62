#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <cerrno>
#include <cstring>
#include <iostream>

#include "base/text.h"
#include "cli/backend.h"
#include "cli/command_list.h"
#include "cli/interrupt.h"
#include "cli/shell.h"
#include "cli/terminal.h"
#include "lake/lake.h"

namespace tarn::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  tarn sql "SHOW TABLES; DESCRIBE aws_cloudtrail"
  tarn sql --stats "SELECT count(*) FROM aws_waf WHERE ts > now() - INTERVAL 1 DAY"
  tarn sql --format jsonl -f hunt.sql
  tarn sql --output events.parquet "SELECT * FROM aws_cloudtrail"
  tarn sql --as raj "SELECT * FROM curated.orders"

Without SQL it reads standard input, or opens a shell on a terminal.)";

struct Arguments {
  std::optional<std::string> sql;
  std::optional<std::string> file;
  std::optional<std::string> output;
  std::string workgroup;
  bool stats = false;
};

Format FormatOfFile(const std::string& file) {
  const std::string extension = ToLower(std::filesystem::path(file).extension().string());
  if (extension == ".parquet") return Format::kParquet;
  if (extension == ".csv") return Format::kCsv;
  if (extension == ".json") return Format::kJson;
  if (extension == ".jsonl" || extension == ".ndjson") return Format::kJsonLines;
  if (extension == ".txt") return Format::kTable;
  throw Error(ErrorCode::kUsage, "cannot tell a format from the name " + Printable(file),
              Hint{"end it in .parquet, .csv, .json, .jsonl or .txt, or give --format"});
}

query::Stats RunScript(SqlSession& session, const std::string& sql, Format format, bool to_file,
                       Output& out) {
  if (format != Format::kParquet) return session.Run(sql, *MakePrinter(format, out), to_file);
  if (TerminalWidth(out.descriptor())) {
    throw Error(ErrorCode::kUsage, "Parquet cannot be shown on a terminal",
                Hint{"name a file with --output"});
  }
  return session.ExportParquet(sql, [&](std::string_view bytes) { out.Write(bytes); });
}

void RunSql(const CommonArguments& common, const Arguments& arguments, Output& out) {
  if (arguments.sql && arguments.file) throw Error(ErrorCode::kUsage, "give SQL or a file of it, not both");
  if (arguments.output && arguments.output->find("://") != std::string::npos) {
    throw Error(ErrorCode::kUsage, "--output takes a local file");
  }
  const Format format = arguments.output && !common.format ? FormatOfFile(*arguments.output)
                                                           : common.format.value_or(Format::kTable);
  const auto lake = Connect(common);
  if (!arguments.sql && !arguments.file && isatty(STDIN_FILENO) != 0) {
    if (arguments.output)
      throw Error(ErrorCode::kUsage, "--output needs SQL to run: give it, or a file with -f");
    RunShell(*lake->NewSession(arguments.workgroup), format, arguments.stats, out);
    return;
  }

  const std::string sql = arguments.sql && *arguments.sql != "-"
                              ? *arguments.sql
                              : ReadScript(arguments.file.value_or("-"), lake->LongestSql());
  std::optional<Output> file;
  Output& destination = arguments.output ? file.emplace(*arguments.output) : out;
  const query::Stats stats =
      RunScript(*lake->NewSession(arguments.workgroup), sql, format, file.has_value(), destination);
  destination.Commit();
  if (arguments.stats) PrintStats(stats);
}

}  // namespace

std::string ReadScript(const std::string& file, std::size_t limit) {
  const int descriptor = file == "-" ? dup(STDIN_FILENO) : open(file.c_str(), O_RDONLY | O_CLOEXEC);
  std::string script;
  std::array<char, 64 * kKiB> buffer{};
  ssize_t length = descriptor < 0 ? -1 : 1;
  while (length > 0 && script.size() <= limit) {
    length = read(descriptor, buffer.data(), buffer.size());
    if (length > 0) script.append(buffer.data(), static_cast<std::size_t>(length));
  }
  const int cause = errno;
  if (descriptor >= 0) close(descriptor);
  Interruption().ThrowIfCancelled();
  if (length < 0) {
    throw Error(cause == ENOENT ? ErrorCode::kNotFound : ErrorCode::kStorage,
                fmt::format("cannot read {}: {}", file == "-" ? "standard input" : Printable(file),
                            std::strerror(cause)));
  }
  return script;
}

void PrintStats(const query::Stats& stats) {
  for (const std::string& warning : stats.warnings) PrintMessage("warning", warning);
  if (stats.bytes_scanned > 0) {
    PrintMessage("scanned", fmt::format("{}, for which Athena would charge ${:.6f}",
                                        FormatSize(stats.bytes_scanned), stats.athena_dollars));
  }
  const auto count = [&](std::int64_t value) { return stats.filtered ? "null" : std::to_string(value); };
  std::cerr << fmt::format(
      R"({{"bytes_scanned":{},"files_scanned":{},"files_total":{},"planning_ms":{:.1f},"execution_ms":{:.1f}}})"
      "\n",
      count(stats.bytes_scanned), count(stats.files_scanned), count(stats.files_total), stats.planning_ms,
      stats.execution_ms);
}

void AddSqlCommand(CommandList& commands) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* sql = commands.Add("sql", "Run SQL, or open a shell",
                               [arguments](const CommonArguments& common, Output& out) {
                                 RunSql(common, *arguments, out);
                                 return ExitStatus::kDone;
                               });
  sql->footer(kFooter);
  sql->add_option("SQL", arguments->sql, "Statements, separated by semicolons")->type_name("");
  sql->add_option("-f,--file", arguments->file, "Read the statements from a file")->type_name("FILE");
  sql->add_option("-o,--output", arguments->output, "Write to a .parquet, .csv, .json or .jsonl file")
      ->type_name("FILE");
  sql->add_option("--workgroup", arguments->workgroup, "Run under this workgroup's limits")
      ->type_name("NAME");
  sql->add_flag("--stats", arguments->stats, "End standard error with what was scanned, as JSON");
}

}  // namespace tarn::cli
