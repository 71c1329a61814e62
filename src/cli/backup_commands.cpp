#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "cli/command_list.h"
#include "cli/interrupt.h"
#include "cli/terminal.h"
#include "lake/backup/backup.h"

namespace tarn::cli {
namespace {

constexpr const char* kBackupFooter = R"(Examples:
  tarn backup /mnt/backups/lake
  tarn backup s3://backups/lake

It is safe beside other work. Run it again to bring the backup up to date: only
what changed is copied. Whoever can read a backup can read all of the lake.)";

constexpr const char* kRestoreFooter = R"(Examples:
  tarn restore /mnt/backups/lake --lake /var/lib/tarn/lake
  tarn restore s3://backups/lake --check

Tables that were in the lake's folder go to the new folder, and others to where
they were. A tarn.yml that is in the new folder already is used in place of the
backup's. After a failure or a kill, run it again.)";

struct RestoreArguments {
  RestoreRequest request;
  bool check = false;
};

void Print(const CommonArguments& common, const BackupReport& report, std::string_view done, Output& out) {
  for (const std::string& note : report.notes) PrintMessage("note", Printable(note));
  if (common.format.value_or(Format::kTable) == Format::kTable) {
    const std::string copied =
        fmt::format("; copied {}, {}", Counted(report.copied_files, "file"), FormatSize(report.copied_bytes));
    const bool all_or_none = report.copied_files == 0 || report.copied_files == report.files;
    return out.Write(fmt::format("{} the lake as of {}: {}, {}{}\n", done, Printable(report.time),
                                 Counted(report.files, "file"), FormatSize(report.bytes),
                                 all_or_none ? "" : copied));
  }
  std::vector<query::Column> columns = {{.name = "time"}};
  for (const char* name : {"files", "bytes", "copied_files", "copied_bytes"})
    columns.push_back({.name = name, .kind = query::ValueKind::kNumber});
  PrintRows(common.format.value_or(Format::kTable), out, columns,
            {{report.time, std::to_string(report.files), std::to_string(report.bytes),
              std::to_string(report.copied_files), std::to_string(report.copied_bytes)}});
}

ExitStatus RunRestore(const CommonArguments& common, RestoreArguments arguments, Output& out) {
  if (common.server)
    throw Error(ErrorCode::kUsage, "a lake is restored on its own machine, without --server");
  if (common.principal) throw Error(ErrorCode::kPermissionDenied, "only a lake's owner can restore it");
  arguments.request.folder = common.lake;
  arguments.request.cancel = &Interruption();
  const BackupReport report = arguments.check ? CheckBackup(arguments.request) : Restore(arguments.request);
  for (const std::string& fault : report.faults) PrintMessage("fault", Printable(fault));
  if (!report.faults.empty()) {
    throw Error(ErrorCode::kCorrupt, "the backup has " + Counted(std::ssize(report.faults), "fault"),
                Hint{"if the lake is still there, remove the damaged copies and run `tarn backup` again"});
  }
  Print(common, report, arguments.check ? "The backup is whole, with" : "Restored", out);
  return ExitStatus::kDone;
}

}  // namespace

void AddBackupCommands(CommandList& commands) {
  const auto location = std::make_shared<std::string>();
  const auto back_up = [location](const CommonArguments& common, Output& out) {
    Print(common, BackUp(OpenLake(common), *location, &Interruption()), "Backed up", out);
    return ExitStatus::kDone;
  };
  commands.Add("backup", "Copy the whole lake to a folder or a bucket", back_up)
      ->footer(kBackupFooter)
      ->add_option("LOCATION", *location, "A folder or an s3:// prefix: empty, or with an earlier backup")
      ->required()
      ->type_name("");

  const auto arguments = std::make_shared<RestoreArguments>();
  CLI::App* restore = commands.Add("restore", "Bring a backup back as a new lake",
                                   [arguments](const CommonArguments& common, Output& out) {
                                     return RunRestore(common, *arguments, out);
                                   });
  restore->footer(kRestoreFooter)
      ->add_option("LOCATION", arguments->request.backup, "What `tarn backup` was given")
      ->required()
      ->type_name("");
  CLI::Option* check = restore->add_flag("--check", arguments->check, "Only test every file of the backup");
  restore
      ->add_flag("--take-over", arguments->request.take_over,
                 "The old lake is gone for good: use its buckets, and carry on its backup")
      ->excludes(check);
}

}  // namespace tarn::cli
