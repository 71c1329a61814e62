#include "detect/live/row_set.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

#include "iceberg/deleted_rows.h"

namespace tarn::detect {
namespace {

using iceberg::ScanTask;

bool HasRows(const RowSet::File& file) { return !std::ranges::all_of(file.left_out, std::identity()); }

std::set<std::string_view> DeleteFilesOf(const ScanTask& task) {
  std::set<std::string_view> locations;
  for (const auto& deletes : task.deletes) locations.insert(deletes->file.location);
  return locations;
}

}  // namespace

void RowSet::AddFile(ScanTask task, std::vector<bool> left_out) {
  left_out.resize(static_cast<std::size_t>(task.file.record_count));
  task.deletes.clear();
  File& file = files_[task.file.location];
  file = {std::move(task), std::move(left_out)};
}

void RowSet::AddRow(const File& file, std::size_t row) {
  const auto [own, added] = files_.try_emplace(file.task.file.location);
  if (added) own->second = {file.task, std::vector<bool>(file.left_out.size(), true)};
  own->second.left_out.at(row) = false;
}

void RowSet::Unite(const RowSet& other) {
  for (const File& file : std::views::values(other.files_)) {
    for (std::size_t row = 0; row < file.left_out.size(); ++row) {
      if (!file.left_out[row]) AddRow(file, row);
    }
  }
}

RowSet RowSet::Subtract(const RowSet& other) {
  RowSet common;
  for (const auto& [location, theirs] : other.files_) {
    const auto own = files_.find(location);
    if (own == files_.end()) continue;
    std::vector<bool>& left_out = own->second.left_out;
    std::vector<bool> not_common(left_out.size(), true);
    for (std::size_t row = 0; row < left_out.size(); ++row) {
      if (left_out[row] || theirs.left_out.at(row)) continue;
      left_out[row] = true;
      not_common[row] = false;
    }
    common.AddFile(theirs.task, std::move(not_common));
  }
  return common;
}

RowSet RowSet::After(std::int64_t sequence_number) const {
  RowSet later;
  for (const auto& named : files_) {
    // Format version 1 numbers nothing.
    const std::int64_t own = named.second.task.sequence_number;
    if (own > sequence_number || sequence_number == 0) later.files_.insert(named);
  }
  return later;
}

std::int64_t RowSet::size() const {
  std::int64_t rows = 0;
  for (const File& file : std::views::values(files_)) rows += std::ranges::count(file.left_out, false);
  return rows;
}

bool RowSet::empty() const { return std::ranges::none_of(std::views::values(files_), HasRows); }

FileChoice RowSet::Choose(const iceberg::TableMetadata& table) const {
  FileChoice choice{table};
  for (const auto& [location, file] : files_) {
    if (!HasRows(file)) continue;
    choice.tasks.push_back(file.task);
    if (std::ranges::any_of(file.left_out, std::identity())) choice.left_out[location] = file.left_out;
  }
  std::ranges::stable_sort(choice.tasks, [](const ScanTask& a, const ScanTask& b) {
    return std::tie(a.sequence_number, a.file.partition) < std::tie(b.sequence_number, b.file.partition);
  });
  return choice;
}

RowChange ChangeBetween(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                        const iceberg::Snapshot* from, const iceberg::Snapshot& to) {
  iceberg::DeletedRows deleted(store, table);
  std::map<std::string, ScanTask> earlier;
  if (from != nullptr) {
    for (const ScanTask& task : PlanScan(store, table, *from, {}).tasks) earlier[task.file.location] = task;
  }
  RowChange change;
  for (const ScanTask& task : PlanScan(store, table, to, {}).tasks) {
    const auto before = earlier.extract(task.file.location);
    if (before.empty()) {
      change.came.AddFile(task, deleted.Of(task));
    } else if (DeleteFilesOf(before.mapped()) != DeleteFilesOf(task)) {
      std::vector<bool> spared = deleted.Of(task);
      const std::vector<bool> gone_already = deleted.Of(before.mapped());
      for (std::size_t row = 0; row < spared.size(); ++row)
        spared[row] = !spared[row] || gone_already.at(row);
      change.gone.AddFile(task, std::move(spared));
    }
  }
  for (const ScanTask& task : std::views::values(earlier)) change.gone.AddFile(task, deleted.Of(task));
  return change;
}

}  // namespace tarn::detect
