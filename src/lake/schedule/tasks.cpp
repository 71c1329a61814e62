#include "lake/schedule/tasks.h"

#include <fmt/ranges.h>

#include <array>
#include <fstream>

#include "base/text.h"
#include "catalog/materialized_view.h"
#include "lake/state.h"
#include "query/commands/clauses.h"
#include "query/row_visitor.h"
#include "upkeep/neighbours.h"

namespace tarn::lake {
namespace {

/// A file that is past the limit is read just far enough for the session to refuse it.
std::string ReadScript(const SqlJob& job, std::size_t limit) {
  if (job.file.empty()) return job.sql;
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(job.file, failure);
  std::string script(failure ? 0 : std::min<std::uintmax_t>(size, limit + 1), '\0');
  if (failure || !std::ifstream(job.file, std::ios::binary).read(script.data(), std::ssize(script))) {
    throw Error(ErrorCode::kInvalidConfig,
                fmt::format("cannot read '{}', the file of the job {}", job.file.string(), job.name),
                Hint{"a relative path in tarn.yml starts at the lake's folder"});
  }
  return script;
}

TaskResult RunSql(Lake lake, const std::string& workgroup, const std::string& sql,
                  const CancelToken& cancel) {
  // Only a workgroup's result location keeps a job's rows.
  query::RowVisitor rows([](const query::Value& /*row*/) {});
  lake.NewSession(workgroup).Run(sql, rows, &cancel);
  return {};
}

Task JobTask(Lake& lake, const SqlJob& job) {
  return {job.name, TaskKind::kSql, job.timetable, job.repeatable, [&lake, &job](const CancelToken& cancel) {
            return RunSql(lake.As(job.principal), job.workgroup, ReadScript(job, lake.limits().sql_size),
                          cancel);
          }};
}

/// The view's query runs with the rights of its author, whoever refreshes it.
Task RefreshTask(Lake& lake, const std::string& view, const Timetable& timetable) {
  return {"refresh:" + view, TaskKind::kRefresh, timetable, true, [&lake, view](const CancelToken& cancel) {
            const catalog::TableName name = ParseTableName(view);
            const std::string path = query::QuoteName(name.database) + "." + query::QuoteName(name.table);
            return RunSql(lake, "", "REFRESH MATERIALIZED VIEW " + path, cancel);
          }};
}

TaskResult Summarize(const upkeep::MaintenanceReport& report) {
  TaskResult result;
  std::vector<std::string> steps;
  for (const upkeep::MaintenanceTask& step : report.tasks) {
    if (step.status == upkeep::TaskStatus::kFailed) {
      result.error_code = "UPKEEP_FAILED";
      steps.push_back(step.task + " failed");
    } else if (step.status == upkeep::TaskStatus::kSkipped) {
      steps.push_back(step.task + " left some work");
    } else {
      steps.push_back(fmt::format("{}: {}", step.task, Counted(step.files, "file")));
    }
  }
  result.summary = steps.empty() ? "nothing was due" : fmt::to_string(fmt::join(steps, "; "));
  return result;
}

Task UpkeepTask(Lake& lake, const std::string& table, const Timetable& timetable) {
  return {"upkeep:" + table, TaskKind::kUpkeep, timetable, true, [&lake, table](const CancelToken& cancel) {
            return Summarize(lake.Maintain({.tables = {table}, .cancel = &cancel}));
          }};
}

}  // namespace

std::string TaskKindName(TaskKind kind) {
  constexpr std::array kNames = {"upkeep", "refresh", "sql"};
  return kNames.at(static_cast<std::size_t>(kind));
}

void TaskFinder::CheckFiles() const {
  for (const SqlJob& job : lake_.state().config.schedule.jobs) ReadScript(job, 0);
}

bool TaskFinder::IsMaterializedView(const catalog::TableRecord& table) const {
  const catalog::Warehouse& warehouse = lake_.state().Require();
  const auto lease = warehouse.catalog().leases().Take();
  const std::optional<iceberg::TableVersion> version = warehouse.Load(table.name);
  if (!version || version->metadata.uuid != table.uuid) throw Error(ErrorCode::kNotFound, "it was renamed");
  return version->metadata.properties.contains(catalog::kViewSqlProperty);
}

std::vector<Task> TaskFinder::Find() {
  const ScheduleOptions& schedule = lake_.state().config.schedule;
  std::vector<Task> tasks;
  tasks.reserve(schedule.jobs.size() + schedule.views.size());
  for (const SqlJob& job : schedule.jobs) tasks.push_back(JobTask(lake_, job));
  // Even one that does not exist, so that a slip in its name shows as a failure.
  for (const auto& [view, timetable] : schedule.views) tasks.push_back(RefreshTask(lake_, view, timetable));

  std::map<std::string, bool> is_view;
  for (const catalog::TableRecord& table : upkeep::AllTables(lake_.state().Require().catalog())) {
    if (!table.managed()) continue;
    const std::string name = ToLower(table.name.ToString());
    tasks.push_back(UpkeepTask(lake_, name, schedule.upkeep));
    if (schedule.refresh.never() || schedule.views.contains(name)) continue;
    try {
      const auto known = is_view_.find(table.uuid);
      const bool view = known == is_view_.end() ? IsMaterializedView(table) : known->second;
      is_view[table.uuid] = view;
      if (view) tasks.push_back(RefreshTask(lake_, name, schedule.refresh));
    } catch (const Error&) {
      // It is asked again next time, and its upkeep reports a table that cannot be loaded.
    }
  }
  is_view_ = std::move(is_view);
  return tasks;
}

}  // namespace tarn::lake
