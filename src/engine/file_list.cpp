#include "engine/file_list.h"

#include <algorithm>
#include <duckdb/common/multi_file/multi_file_reader.hpp>
#include <duckdb/storage/statistics/base_statistics.hpp>

#include "engine/chosen_files.h"
#include "engine/errors.h"
#include "engine/file_system.h"
#include "engine/pruning.h"
#include "iceberg/pruning.h"

namespace tarn::engine {

using duckdb::idx_t;
using duckdb::MultiFileList;
using duckdb::unique_ptr;

constexpr const char* kTaskKey = "tarn_task";

FileList::FileList(StatementIo& io, const iceberg::TableMetadata& table, iceberg::Predicate conjunction)
    : io_(io), table_(table), conjunction_(std::move(conjunction)) {}

const iceberg::ScanPlan& FileList::plan() const {
  const std::scoped_lock lock(plan_->mutex);
  if (!plan_->value) plan_->value = InsideDuckDb([&] { return MakePlan(); });
  return *plan_->value;
}

iceberg::ScanPlan FileList::MakePlan() const {
  const iceberg::Snapshot* snapshot = table_.current_snapshot();
  if (snapshot == nullptr) return {};
  const ChosenFiles* chosen =
      io_.chosen != nullptr && io_.chosen->table.uuid == table_.uuid ? io_.chosen : nullptr;
  if (chosen != nullptr && !chosen->only_narrows) return {.tasks = chosen->tasks};
  iceberg::ScanPlan plan = iceberg::PlanScan(io_.store(), table_, *snapshot, conjunction_);
  if (chosen != nullptr) {
    std::unordered_set<std::string_view> kept;
    for (const iceberg::ScanTask& task : chosen->tasks) kept.insert(task.file.location);
    std::erase_if(plan.tasks,
                  [&](const iceberg::ScanTask& task) { return !kept.contains(task.file.location); });
  }
  io_.CountTable(table_.uuid + "@" + std::to_string(snapshot->id), plan.files_total);
  io_.warnings.NoteFiles(table_, plan.files_total);
  for (const int field_id : iceberg::Pruner(table_, conjunction_).field_ids())
    io_.warnings.NoteUsed(table_, field_id);
  // Hour by hour, which is the order that people expect of logs even without ORDER BY.
  std::ranges::stable_sort(plan.tasks, [](const iceberg::ScanTask& a, const iceberg::ScanTask& b) {
    return std::tie(a.file.partition, a.sequence_number) < std::tie(b.file.partition, b.sequence_number);
  });
  return plan;
}

unique_ptr<MultiFileList> FileList::ComplexFilterPushdown(
    duckdb::ClientContext& context, const duckdb::MultiFileOptions& /*options*/,
    duckdb::MultiFilePushdownInfo& scan, duckdb::vector<unique_ptr<duckdb::Expression>>& conditions) const {
  iceberg::Predicate conjunction = conjunction_;
  bool narrowed = false;
  for (const auto& condition : conditions) {
    narrowed |= Narrow(conjunction, ToPredicate(context, *condition, table_.schema(), scan));
    for (const WrappedColumn& column : WrappedColumns(context, *condition, table_.schema(), scan))
      io_.warnings.NoteWrapped(table_, column);
  }
  if (!narrowed) return nullptr;
  return duckdb::make_uniq<FileList>(io_, table_, std::move(conjunction));
}

unique_ptr<MultiFileList> FileList::DynamicFilterPushdown(
    duckdb::ClientContext& /*context*/, const duckdb::MultiFileOptions& /*options*/,
    const duckdb::vector<std::string>& /*names*/, const duckdb::vector<duckdb::LogicalType>& /*types*/,
    const duckdb::vector<duckdb::column_t>& column_ids, duckdb::TableFilterSet& filters) const {
  if (plan().tasks.size() <= 1) return nullptr;
  const std::vector<iceberg::Field>& columns = table_.schema().fields;
  iceberg::Predicate conjunction = conjunction_;
  bool narrowed = false;
  const duckdb::TableFilter* file_numbers = nullptr;
  for (const auto& [position, filter] : filters.filters) {
    const duckdb::column_t column = column_ids[position];
    if (column < columns.size()) narrowed |= Narrow(conjunction, ToPredicate(*filter, columns[column]));
    if (column == duckdb::MultiFileReader::COLUMN_IDENTIFIER_FILE_INDEX) file_numbers = filter.get();
  }
  if (!narrowed && file_numbers == nullptr) return nullptr;

  auto list = duckdb::make_uniq<FileList>(io_, table_, std::move(conjunction));
  if (file_numbers != nullptr) {
    // The second pass of ORDER BY ... LIMIT, which fetches the other columns of the rows that won.
    iceberg::ScanPlan kept = narrowed ? list->plan() : plan();
    std::erase_if(kept.tasks, [&](const iceberg::ScanTask& task) {
      auto number =
          duckdb::BaseStatistics::FromConstant(duckdb::Value::UBIGINT(io_.FileNumber(task.file.location)));
      return file_numbers->CheckStatistics(number) == duckdb::FilterPropagateResult::FILTER_ALWAYS_FALSE;
    });
    list->plan_->value = std::move(kept);
  }
  return list;
}

duckdb::OpenFileInfo FileList::GetFile(idx_t index) const {
  if (index >= plan().tasks.size()) return {};
  const iceberg::ScanTask& task = plan().tasks[index];
  duckdb::OpenFileInfo file = GrantFile(table_.Resolve(task.file.location), table_.SureSize(task.file),
                                        io_.FileNumber(task.file.location));
  file.extended_info->options[kTaskKey] = duckdb::Value::POINTER(reinterpret_cast<std::uintptr_t>(&task));
  return file;
}

const iceberg::ScanTask& TaskOf(const duckdb::OpenFileInfo& file) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): DuckDB passes nothing else along with a file
  return *reinterpret_cast<const iceberg::ScanTask*>(file.extended_info->options.at(kTaskKey).GetPointer());
}

duckdb::vector<duckdb::OpenFileInfo> FileList::GetAllFiles() const {
  duckdb::vector<duckdb::OpenFileInfo> files;
  for (idx_t i = 0; i < GetTotalFileCount(); ++i) files.push_back(GetFile(i));
  return files;
}

duckdb::FileExpandResult FileList::GetExpandResult() const {
  // Never SINGLE_FILE: DuckDB would give it one thread, not having seen its row groups.
  return plan().tasks.empty() ? duckdb::FileExpandResult::NO_FILES : duckdb::FileExpandResult::MULTIPLE_FILES;
}

unique_ptr<duckdb::NodeStatistics> FileList::GetCardinality(duckdb::ClientContext& /*context*/) const {
  idx_t rows = 0;
  for (const iceberg::ScanTask& task : plan().tasks) rows += static_cast<idx_t>(task.file.record_count);
  return duckdb::make_uniq<duckdb::NodeStatistics>(rows);
}

unique_ptr<MultiFileList> FileList::Copy() const {
  auto copy = duckdb::make_uniq<FileList>(io_, table_, conjunction_);
  copy->plan_ = plan_;
  return copy;
}

}  // namespace tarn::engine
