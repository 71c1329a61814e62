#include "engine/file_list.h"

#include <algorithm>
#include <duckdb/common/multi_file/multi_file_reader.hpp>
#include <duckdb/execution/operator/scan/physical_table_scan.hpp>
#include <duckdb/storage/statistics/base_statistics.hpp>
#include <span>

#include "engine/chosen_files.h"
#include "engine/errors.h"
#include "engine/file_system.h"
#include "engine/probes.h"
#include "engine/pruning.h"
#include "iceberg/pruning.h"

namespace tarn::engine {

using duckdb::idx_t;
using duckdb::MultiFileList;
using duckdb::unique_ptr;

namespace {

constexpr const char* kTaskKey = "tarn_task";

void KeepOnly(std::vector<iceberg::ScanTask>& tasks, const std::vector<iceberg::ScanTask>& wanted) {
  std::unordered_set<std::string_view> kept;
  for (const iceberg::ScanTask& task : wanted) kept.insert(task.file.location);
  std::erase_if(tasks, [&](const iceberg::ScanTask& task) { return !kept.contains(task.file.location); });
}

void NoteUsed(ScanWarnings& warnings, const iceberg::TableMetadata& table, const index::Probe& probe) {
  for (const int field_id : probe.field_ids) warnings.NoteUsed(table, field_id);
  for (const index::Probe& child : probe.children) NoteUsed(warnings, table, child);
}

}  // namespace

const FileList::Plan& FileList::plan() const {
  const std::scoped_lock lock(plan_->mutex);
  if (!plan_->value) plan_->value = InsideDuckDb([&] { return MakePlan(); });
  return *plan_->value;
}

const ChosenFiles* FileList::Chosen() const {
  return io_.chosen != nullptr && io_.chosen->AppliesTo(table_) ? io_.chosen : nullptr;
}

iceberg::ScanPlan FileList::PlanByStatistics() const {
  const iceberg::Snapshot* snapshot = table_.current_snapshot();
  if (snapshot == nullptr) return {};
  const ChosenFiles* chosen = Chosen();
  if (chosen != nullptr && !chosen->only_narrows) return {.tasks = chosen->tasks};
  const iceberg::Predicate& conjunction = plan_->conditions.statistics;
  iceberg::ScanPlan plan = iceberg::PlanScan(io_.store(), table_, *snapshot, conjunction);
  if (chosen != nullptr) KeepOnly(plan.tasks, chosen->tasks);
  io_.CountTable(table_.uuid + "@" + std::to_string(snapshot->id), plan.files_total);
  io_.warnings.NoteFiles(table_, plan.files_total);
  for (const int field_id : iceberg::Pruner(table_, conjunction).field_ids())
    io_.warnings.NoteUsed(table_, field_id);
  // Hour by hour, which is the order that people expect of logs even without ORDER BY.
  std::ranges::stable_sort(plan.tasks, [](const iceberg::ScanTask& a, const iceberg::ScanTask& b) {
    return std::tie(a.file.partition, a.sequence_number) < std::tie(b.file.partition, b.sequence_number);
  });
  return plan;
}

FileList::Plan FileList::MakePlan() const {
  const Conditions& conditions = plan_->conditions;
  const LazyPlan* earlier = plan_->earlier.get();
  std::span<const index::Probe> untried = conditions.probes;
  Plan plan;
  if (earlier == nullptr || !earlier->value) {
    plan = {PlanByStatistics()};
  } else {
    plan = *earlier->value;
    untried = untried.subspan(earlier->conditions.probes.size());
    if (conditions.statistics.children.size() > earlier->conditions.statistics.children.size()) {
      const iceberg::ScanPlan narrower = PlanByStatistics();
      KeepOnly(plan.tasks, narrower.tasks);
      plan.manifests_read = narrower.manifests_read;
    }
  }
  if (untried.empty() || plan.tasks.empty()) return plan;
  const index::Probe all{.children = {untried.begin(), untried.end()}};
  const std::int64_t before = std::ssize(plan.tasks);
  io_.CountBytes(index::SkipFiles(io_.store(), table_, all, plan.tasks));
  plan.skipped_by_index += before - std::ssize(plan.tasks);
  NoteUsed(io_.warnings, table_, all);
  return plan;
}

unique_ptr<FileList> FileList::Narrowed(Conditions conditions) const {
  const ChosenFiles* chosen = Chosen();
  if (chosen != nullptr && !chosen->only_narrows && !chosen->use_index) return nullptr;
  if (conditions.statistics.children.size() == plan_->conditions.statistics.children.size() &&
      conditions.probes.size() == plan_->conditions.probes.size()) {
    return nullptr;
  }
  auto list = duckdb::make_uniq<FileList>(io_, table_);
  list->plan_->conditions = std::move(conditions);
  const std::scoped_lock lock(plan_->mutex);
  list->plan_->earlier = plan_->value ? plan_ : plan_->earlier;
  return list;
}

unique_ptr<MultiFileList> FileList::ComplexFilterPushdown(
    duckdb::ClientContext& context, const duckdb::MultiFileOptions& /*options*/,
    duckdb::MultiFilePushdownInfo& scan, duckdb::vector<unique_ptr<duckdb::Expression>>& conditions) const {
  Conditions all = plan_->conditions;
  const ProbeMaker probes(table_);
  for (const auto& condition : conditions) {
    Narrow(all.statistics, ToPredicate(context, *condition, table_.schema(), scan));
    Narrow(all.probes, probes.Of(*condition, {context, table_.schema(), scan}));
    for (const WrappedColumn& column : WrappedColumns(context, *condition, table_.schema(), scan))
      io_.warnings.NoteWrapped(table_, column);
  }
  return Narrowed(std::move(all));
}

void FileList::AddJoinKeys(const iceberg::Field& field,
                           duckdb::shared_ptr<duckdb::DynamicTableFilterSet> keys) {
  join_keys_.push_back({&field, std::move(keys)});
}

void FileList::CollectJoinKeys(duckdb::TableFunctionInitInput& start) {
  if (join_keys_.empty() || !start.op) return;
  const auto& scan = start.op->Cast<duckdb::PhysicalTableScan>();
  for (JoinKeys& keys : join_keys_)
    keys.collected = keys.pushed->HasFilters() ? keys.pushed->GetFinalTableFilters(scan, nullptr) : nullptr;
  // Otherwise DynamicFilterPushdown() is not called.
  if (!start.filters) start.filters = &no_filters_;
}

unique_ptr<MultiFileList> FileList::DynamicFilterPushdown(
    duckdb::ClientContext& /*context*/, const duckdb::MultiFileOptions& /*options*/,
    const duckdb::vector<std::string>& /*names*/, const duckdb::vector<duckdb::LogicalType>& /*types*/,
    const duckdb::vector<duckdb::column_t>& column_ids, duckdb::TableFilterSet& filters) const {
  if (plan().tasks.size() <= 1) return nullptr;
  Conditions all = plan_->conditions;
  const ProbeMaker probes(table_);
  const auto add = [&](const duckdb::TableFilter& filter, const iceberg::Field& field) {
    Narrow(all.statistics, ToPredicate(filter, field));
    Narrow(all.probes, probes.Of(filter, field));
  };
  const duckdb::TableFilter* file_numbers = nullptr;
  for (const auto& [position, filter] : filters.filters) {
    const duckdb::column_t column = column_ids[position];
    if (const iceberg::Field* field = ScanColumn(table_.schema(), column)) add(*filter, *field);
    if (column == duckdb::MultiFileReader::COLUMN_IDENTIFIER_FILE_INDEX) file_numbers = filter.get();
  }
  for (const JoinKeys& keys : join_keys_) {
    if (!keys.collected) continue;
    for (const auto& [position, filter] : keys.collected->filters) add(*filter, *keys.field);
  }
  unique_ptr<FileList> narrowed = Narrowed(std::move(all));
  if (file_numbers == nullptr) return narrowed;

  // The second pass of ORDER BY ... LIMIT, which fetches the other columns of the rows that won.
  Plan kept = narrowed ? narrowed->plan() : plan();
  std::erase_if(kept.tasks, [&](const iceberg::ScanTask& task) {
    auto number =
        duckdb::BaseStatistics::FromConstant(duckdb::Value::UBIGINT(io_.FileNumber(task.file.location)));
    return file_numbers->CheckStatistics(number) == duckdb::FilterPropagateResult::FILTER_ALWAYS_FALSE;
  });
  auto list = duckdb::make_uniq<FileList>(io_, table_);
  list->plan_->value = std::move(kept);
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
  auto copy = duckdb::make_uniq<FileList>(io_, table_);
  copy->plan_ = plan_;
  for (const JoinKeys& keys : join_keys_) copy->AddJoinKeys(*keys.field, keys.pushed);
  return copy;
}

}  // namespace tarn::engine
