#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "cli/backend.h"
#include "cli/command_list.h"
#include "cli/erase_command.h"
#include "cli/interrupt.h"
#include "cli/reporting.h"
#include "cli/terminal.h"
#include "lake/lake.h"
#include "upkeep/wording.h"

namespace tarn::cli {
namespace {

using upkeep::TaskStatus;
using Rows = std::vector<std::vector<std::string>>;

constexpr const char* kMaintainFooter = R"(Examples:
  tarn maintain
  tarn maintain --dry-run aws_cloudtrail curated.orders

For each table it applies retention, compacts small files and deletes, rewrites
manifests, moves old files to colder storage, runs VACUUM, and brings the
indicator index up to date. It is safe beside ingest and queries, and can be
stopped and run again at any time.)";

constexpr const char* kVerifyFooter = R"(Examples:
  tarn verify
  tarn verify --quick --format jsonl curated.orders
  tarn verify --audit-head $(cat head.txt)

It changes nothing. The exit status is 1 if it finds a problem.)";

constexpr const char* kAdviseFooter = R"(Examples:
  tarn advise
  tarn advise --format json curated.orders

It changes nothing. Run the statements that it prints with `tarn sql`.)";

const char* StatusName(TaskStatus status) {
  constexpr std::array kNames = {"done", "due", "skipped", "failed"};
  return kNames.at(static_cast<std::size_t>(status));
}

ExitStatus RunMaintain(const CommonArguments& common, upkeep::MaintenanceRequest request, Output& out) {
  Rows rows;
  std::string heading;
  request.cancel = &Interruption();
  request.on_task = [&](const upkeep::MaintenanceTask& task) {
    rows.push_back({task.table, task.task, StatusName(task.status), std::to_string(task.files), task.detail});
    if (task.status == TaskStatus::kFailed)
      return PrintMessage("failed", Printable(fmt::format("{}: {}: {}", task.table, task.task, task.detail)));
    if (!ForPeople(common)) return;
    PrintUnlessReaderIsGone(out, [&] {
      if (std::exchange(heading, task.table) != task.table) out.Write(Printable(task.table) + "\n");
      out.Write(fmt::format("  {:<12}  {}{}\n", task.task, task.status == TaskStatus::kDue ? "would " : "",
                            Printable(task.detail)));
    });
  };
  upkeep::MaintenanceReport report;
  try {
    report = Connect(common)->Maintain(request);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCancelled) throw;
    throw Error(error.code(), error.what(), Hint{"what was finished stays; run it again for the rest"});
  }
  PrintUnlessReaderIsGone(out, [&] {
    if (!ForPeople(common)) {
      PrintRows(*common.format, out,
                {{.name = "table"},
                 {.name = "task"},
                 {.name = "status"},
                 {.name = "files", .kind = query::ValueKind::kNumber},
                 {.name = "detail"}},
                rows);
    } else if (rows.empty()) {
      out.Write(fmt::format("Nothing is due in {}\n", Counted(report.tables, "table")));
    }
  });
  const bool failed =
      std::ranges::count(report.tasks, TaskStatus::kFailed, &upkeep::MaintenanceTask::status) > 0;
  return failed ? ExitStatus::kFailed : ExitStatus::kDone;
}

ExitStatus RunVerify(const CommonArguments& common, upkeep::VerificationRequest request, Output& out) {
  request.cancel = &Interruption();
  const upkeep::VerificationReport report = Connect(common)->Verify(request);
  const std::string summary = fmt::format(
      "{} in {}, {} and {} ({}{})",
      report.problems.empty() ? "no problems" : Counted(std::ssize(report.problems), "problem"),
      Counted(report.tables, "table"), Counted(report.snapshots, "snapshot"), Counted(report.files, "file"),
      upkeep::Bytes(report.bytes), request.quick ? ", not read" : "");
  PrintUnlessReaderIsGone(out, [&] {
    if (ForPeople(common)) {
      for (const auto& [table, file, cause] : report.problems)
        out.Write(fmt::format("{}: {}\n  {}\n", table.empty() ? "catalog" : Printable(table), Printable(file),
                              Printable(cause)));
      if (report.audit_records > 0)
        out.Write(
            fmt::format("The audit log's chain of {} is whole\n", Counted(report.audit_records, "record")));
      return out.Write("Found " + summary + "\n");
    }
    Rows rows;
    for (const auto& [table, file, cause] : report.problems) rows.push_back({table, file, cause});
    PrintRows(*common.format, out, {{.name = "table"}, {.name = "file"}, {.name = "problem"}}, rows);
    PrintMessage("found", summary);
  });
  return report.problems.empty() ? ExitStatus::kDone : ExitStatus::kFailed;
}

ExitStatus RunAdvise(const CommonArguments& common, upkeep::AdviceRequest request, Output& out) {
  request.cancel = &Interruption();
  const upkeep::AdviceReport report = Connect(common)->Advise(request);
  for (const upkeep::Problem& failure : report.failures)
    PrintMessage("failed", Printable(failure.table + ": " + failure.cause));
  PrintUnlessReaderIsGone(out, [&] {
    if (ForPeople(common)) {
      for (const auto& [table, finding, detail, statement] : report.advice)
        out.Write(fmt::format("{}: {}: {}\n  {};\n", Printable(table), finding, Printable(detail),
                              Printable(statement)));
      if (report.advice.empty())
        out.Write(fmt::format("Nothing to mend in {}\n",
                              Counted(report.tables - std::ssize(report.failures), "table")));
      return;
    }
    Rows rows;
    for (const auto& [table, finding, detail, statement] : report.advice)
      rows.push_back({table, finding, detail, statement});
    PrintRows(*common.format, out,
              {{.name = "table"}, {.name = "finding"}, {.name = "detail"}, {.name = "statement"}}, rows);
  });
  return report.failures.empty() ? ExitStatus::kDone : ExitStatus::kFailed;
}

/// Returns the command, and the request that its options fill in.
template <typename Request>
std::pair<CLI::App*, Request*> AddCommand(CommandList& commands, const char* name, const char* description,
                                          const char* footer,
                                          ExitStatus (*run)(const CommonArguments&, Request, Output&)) {
  const auto request = std::make_shared<Request>();
  CLI::App* command = commands.Add(
      name, description,
      [request, run](const CommonArguments& common, Output& out) { return run(common, *request, out); });
  command->footer(footer)
      ->add_option("TABLE", request->tables, "DB.TABLE, or a table in `logs`; by default all")
      ->type_name("");
  return {command, request.get()};
}

}  // namespace

void AddUpkeepCommands(CommandList& commands) {
  const auto [maintain, maintenance] =
      AddCommand(commands, "maintain", "Do whatever upkeep is due", kMaintainFooter, RunMaintain);
  maintain->add_flag("--dry-run", maintenance->dry_run, "Only say what is due");
  const auto [verify, verification] = AddCommand(
      commands, "verify", "Check the catalog, the tables and their files", kVerifyFooter, RunVerify);
  verify->add_flag("--quick", verification->quick, "Check metadata and file sizes, but read no data file");
  // Bound to the optional itself, an empty value would count as none.
  verify
      ->add_option_function<std::string>(
          "--audit-head", [verification](const std::string& head) { verification->audit_head = head; },
          "What `tarn audit head` once printed")
      ->type_name("HEAD");
  AddCommand(commands, "advise", "Find what makes tables slow or large, and how to mend it", kAdviseFooter,
             RunAdvise);
  AddEraseCommand(commands);
}

}  // namespace tarn::cli
