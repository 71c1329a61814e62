#include "cli/erase_command.h"

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <iostream>
#include <memory>

#include "base/text.h"
#include "cli/backend.h"
#include "cli/interrupt.h"
#include "cli/reporting.h"
#include "cli/terminal.h"
#include "lake/lake.h"
#include "upkeep/erase/receipt.h"

namespace tarn::cli {
namespace {

using upkeep::ErasureItem;
using upkeep::ErasureReceipt;

constexpr const char* kFooter = R"(Examples:
  tarn erase aws_cloudtrail --where "actor.user.name = 'mira'"
  tarn erase --where-file request.sql --yes --format json > receipt.json

It removes the rows for good: from old snapshots too, and their values from
quarantine, saved results and the text of the audit log. Ingest does not store
them again. Snapshots under a legal hold keep them.

Without --yes it shows a preview and, on a terminal, asks. The exit status is 1
if it is refused or unfinished; the same command then does the rest.)";

struct Arguments {
  upkeep::ErasureRequest request;
  std::optional<std::string> where_file;
  unsigned wait_seconds = 60;
};

struct StatusWords {
  const char* name;
  const char* heading;
};

constexpr auto kStatusWords = std::to_array<StatusWords>({{"due", "Would erase"},
                                                          {"done", "Erased"},
                                                          {"unfinished", "Unfinished"},
                                                          {"held", "Kept by legal holds"},
                                                          {"out-of-reach", "Out of reach"}});

const StatusWords& WordsOf(const ErasureItem& item) {
  return kStatusWords.at(static_cast<std::size_t>(item.status));
}

void PrintForPeople(const ErasureReceipt& receipt, Output& out) {
  out.Write(fmt::format("{} of erasure {}\n", receipt.preview ? "Preview" : "Receipt", receipt.id));
  std::size_t width = 0;
  for (const ErasureItem& item : receipt.items) width = std::max(width, item.place.size());
  const char* heading = nullptr;
  for (const ErasureItem& item : receipt.items) {
    if (std::exchange(heading, WordsOf(item).heading) != WordsOf(item).heading)
      out.Write(fmt::format("\n{}\n", heading));
    out.Write(fmt::format("  {:<{}}  {}\n", item.place, width,
                          Printable(item.name.empty() ? item.detail : item.name + ": " + item.detail)));
  }
}

void Print(const ErasureReceipt& receipt, Format format, Output& out) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(receipt.items.size());
  for (const ErasureItem& item : receipt.items) {
    rows.push_back({receipt.id, item.place, item.name, WordsOf(item).name, std::to_string(item.rows),
                    std::to_string(item.files), item.detail});
  }
  if (format == Format::kTable) {
    PrintForPeople(receipt, out);
  } else {
    PrintRows(format, out,
              {{.name = "erasure"},
               {.name = "place"},
               {.name = "name"},
               {.name = "status"},
               {.name = "rows", .kind = query::ValueKind::kNumber},
               {.name = "files", .kind = query::ValueKind::kNumber},
               {.name = "detail"}},
              rows);
  }
  out.Flush();
}

bool Agrees() {
  std::cerr << "\nThis cannot be undone. Type 'erase' to go on: " << std::flush;
  std::string answer;
  std::getline(std::cin, answer);
  Interruption().ThrowIfCancelled();
  return answer == "erase";
}

ExitStatus Run(const CommonArguments& common, const Arguments& arguments, Output& out) {
  if (arguments.request.where.empty() && !arguments.where_file)
    throw Error(ErrorCode::kUsage, "say which rows to erase, with --where or --where-file");
  const Format format = common.format.value_or(Format::kTable);
  static_cast<void>(MakePrinter(format, out));  // A format that cannot be printed is refused before any work.
  const auto lake = Connect(common);
  upkeep::ErasureRequest request = arguments.request;
  if (arguments.where_file) request.where = ReadScript(*arguments.where_file, lake->LongestSql());
  request.patience = std::chrono::seconds(arguments.wait_seconds);
  request.cancel = &Interruption();
  if (!request.confirmed) {
    Print(lake->Erase(request), format, out);
    const bool attended = format == Format::kTable && arguments.where_file != "-" &&
                          isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
    request.confirmed = attended && Agrees();
    if (!request.confirmed) {
      PrintMessage("note", "nothing was erased; add --yes to erase");
      return ExitStatus::kDone;
    }
  }
  const ErasureReceipt receipt = lake->Erase(request);
  PrintUnlessReaderIsGone(out, [&] { Print(receipt, format, out); });
  if (receipt.finished()) return ExitStatus::kDone;
  PrintMessage("failed", "the erasure is unfinished; run the same command again");
  return ExitStatus::kFailed;
}

}  // namespace

void AddEraseCommand(CommandList& commands) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = commands.Add(
      "erase", "Remove rows from every file that the lake keeps",
      [arguments](const CommonArguments& common, Output& out) { return Run(common, *arguments, out); });
  command->footer(kFooter)
      ->add_option("TABLE", arguments->request.tables,
                   "DB.TABLE, or a table in `logs`; by default all that have the condition's columns")
      ->type_name("");
  CLI::Option* where =
      command->add_option("--where", arguments->request.where, "The rows to erase, as after WHERE in SQL")
          ->type_name("SQL");
  command->add_option("--where-file", arguments->where_file, "The same from a file, or - for standard input")
      ->type_name("FILE")
      ->excludes(where);
  command->add_flag("--yes", arguments->request.confirmed, "Erase, rather than preview");
  command
      ->add_option("--wait", arguments->wait_seconds,
                   "How long to wait for running statements and ingests (60)")
      ->type_name("SECONDS");
}

}  // namespace tarn::cli
