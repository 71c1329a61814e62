#include <algorithm>
#include <map>
#include <ranges>

#include "base/limits.h"
#include "upkeep/compaction.h"
#include "upkeep/packing.h"

namespace tarn::upkeep {
namespace {

using iceberg::ScanTask;
using Group = std::vector<ScanTask>;

/// Bounds what a lost race throws away.
constexpr std::int64_t kMostGroupBytes = 4096 * static_cast<std::int64_t>(kMiB);
/// Files end only between batches of rows, so one of fewer rows might come out just as large.
constexpr std::int64_t kRowsToSplit = 16384;

void AddInPieces(Group files, std::int64_t most_bytes, std::vector<Group>& groups) {
  std::int64_t bytes = most_bytes;
  for (ScanTask& task : files) {
    if (bytes >= most_bytes) {
      groups.emplace_back();
      bytes = 0;
    }
    bytes += task.file.size;
    groups.back().push_back(std::move(task));
  }
}

}  // namespace

std::vector<Group> ByPartition(const iceberg::TableMetadata& table, Group tasks) {
  std::ranges::stable_sort(tasks, [](const ScanTask& a, const ScanTask& b) {
    if (a.file.spec_id != b.file.spec_id) return a.file.spec_id < b.file.spec_id;
    return std::ranges::lexicographical_compare(a.file.partition, b.file.partition, iceberg::Precedes);
  });
  Group outdated;
  std::vector<Group> partitions;
  for (ScanTask& task : tasks) {
    if (task.file.spec_id != table.default_spec_id) {
      outdated.push_back(std::move(task));
      continue;
    }
    if (partitions.empty() ||
        iceberg::KeyOf(partitions.back()[0].file.partition) != iceberg::KeyOf(task.file.partition))
      partitions.emplace_back();
    partitions.back().push_back(std::move(task));
  }
  for (Group& files : partitions) std::ranges::stable_sort(files, {}, &ScanTask::sequence_number);
  std::vector<Group> groups;
  AddInPieces(std::move(outdated), kMostGroupBytes, groups);
  std::ranges::move(partitions, std::back_inserter(groups));
  return groups;
}

std::vector<Group> PlanBinPacking(const iceberg::TableMetadata& table, Group tasks) {
  const std::int64_t target = TargetFileSize(table);
  const std::int64_t least_files =
      std::max<std::int64_t>(2, table.NumberProperty("optimize_rewrite_data_file_threshold", 2));
  const std::int64_t least_deletes =
      std::max<std::int64_t>(1, table.NumberProperty("optimize_rewrite_delete_file_threshold", 1));
  // Iceberg's customary limits: 75% and 180% of the target.
  const auto small = [&](const ScanTask& task) { return task.file.size < target / 4 * 3; };
  const auto needs_it = [&](const ScanTask& task) {
    return std::ssize(task.deletes) >= least_deletes || task.file.spec_id != table.default_spec_id ||
           (task.file.size / 9 * 5 > target && task.file.record_count > kRowsToSplit);
  };
  std::vector<Group> groups;
  for (Group& files : ByPartition(table, std::move(tasks))) {
    std::erase_if(files, [&](const ScanTask& task) { return !small(task) && !needs_it(task); });
    if (std::ssize(files) >= least_files || std::ranges::any_of(files, needs_it))
      AddInPieces(std::move(files), std::max(kMostGroupBytes, target), groups);
  }
  return groups;
}

}  // namespace tarn::upkeep
