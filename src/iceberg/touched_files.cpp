#include "iceberg/touched_files.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "iceberg/manifest_reader.h"

namespace tarn::iceberg {
namespace {

bool Within(const Literal& value, const PartitionSummary& summary, const Type& type) {
  if (IsNull(value)) return summary.contains_null;
  if (IsNan(value) || !summary.lower_bound || !summary.upper_bound) return true;
  return !std::is_lt(Compare(value, DeserializeLiteral(*summary.lower_bound, type))) &&
         !std::is_gt(Compare(value, DeserializeLiteral(*summary.upper_bound, type)));
}

Locations LocationsOf(const DeleteFiles& deletes) {
  Locations locations;
  for (const auto& deleted : deletes) locations.insert(deleted->file.location);
  return locations;
}

}  // namespace

void ReadLiveEntries(storage::ObjectStore& store, const TableMetadata& table, const ManifestFile& manifest,
                     std::vector<int> metric_ids, const std::function<void(ManifestEntry&)>& visit) {
  ReadManifest(store, table, manifest, {.field_ids = std::move(metric_ids)}, [&](ManifestEntry& entry) {
    if (entry.status != EntryStatus::kDeleted) visit(entry);
  });
}

void TouchedFiles::Add(const ScanTask& task, bool removed) {
  tasks_.emplace(task.file.location, task);
  partitions_[task.file.spec_id].try_emplace(KeyOf(task.file.partition), task.file.partition);
  if (removed) removed_.insert(task.file.location);
  for (const auto& deletes : task.deletes) {
    if (OnlyFileNamedBy(deletes->file) != nullptr) removed_.insert(deletes->file.location);
  }
}

bool TouchedFiles::MightConcern(const TableMetadata& table, const ManifestFile& manifest) const {
  const auto touched = partitions_.find(manifest.spec_id);
  // Deletes under another spec may be global, or name their file by its path.
  if (manifest.holds_deletes && (touched == partitions_.end() || partitions_.size() > 1)) return !empty();
  if (touched == partitions_.end()) return false;
  const std::vector<Type> types = table.PartitionTypes(table.SpecById(manifest.spec_id));
  if (manifest.partitions.size() != types.size()) return true;
  return std::ranges::any_of(std::views::values(touched->second), [&](const std::vector<Literal>& partition) {
    for (std::size_t i = 0; i < types.size(); ++i) {
      if (!Within(partition[i], manifest.partitions[i], types[i])) return false;
    }
    return true;
  });
}

void TouchedFiles::RequireUnchanged(storage::ObjectStore& store, const TableMetadata& table,
                                    const std::vector<ManifestFile>& manifests) const {
  DeleteIndex deletes(table);
  std::unordered_map<std::string_view, std::int64_t> sequence_numbers;
  for (const ManifestFile& manifest : manifests) {
    if (!MightConcern(table, manifest)) continue;
    ReadLiveEntries(store, table, manifest, {kDeletedPathId}, [&](ManifestEntry& entry) {
      const std::int64_t sequence_number = entry.sequence_number.value_or(0);
      if (manifest.holds_deletes) {
        deletes.Add(std::move(entry.file), sequence_number);
      } else if (const auto task = tasks_.find(entry.file.location); task != tasks_.end()) {
        sequence_numbers[task->first] = sequence_number;
      }
    });
  }
  for (const auto& [location, task] : tasks_) {
    const auto found = sequence_numbers.find(location);
    if (found == sequence_numbers.end())
      throw Error(ErrorCode::kCommitConflict, "another writer replaced or removed the same files meanwhile");
    if (LocationsOf(deletes.For(task.file, found->second)) != LocationsOf(task.deletes))
      throw Error(ErrorCode::kCommitConflict, "another writer changed rows of the same files meanwhile");
  }
}

}  // namespace tarn::iceberg
