#include "iceberg/scan.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/parallel_reads.h"
#include "iceberg/pruning.h"

namespace tarn::iceberg {
namespace {

/// The live files that `take` accepts, in the order of the manifests.
template <typename Take>
std::vector<ScanTask> Collect(storage::ObjectStore& store, const TableMetadata& table,
                              const std::vector<ManifestFile>& manifests, const MetricsChoice& metrics,
                              Take take) {
  std::vector<std::vector<ScanTask>> found(manifests.size());
  ReadInParallel(table.location, manifests.size(), [&](std::size_t i) {
    ReadManifest(store, table, manifests[i], metrics, [&](ManifestEntry& entry) {
      if (entry.status == EntryStatus::kDeleted || !take(entry.file)) return;
      if (!EqualsIgnoreCase(entry.file.format, "parquet")) {
        throw Error(ErrorCode::kUnsupported,
                    "the table has " + entry.file.format + " files, and only Parquet can be read");
      }
      found[i].push_back({std::move(entry.file), entry.sequence_number.value_or(0)});
    });
  });
  std::vector<ScanTask> all;
  for (auto& of_manifest : found) std::ranges::move(of_manifest, std::back_inserter(all));
  return all;
}

}  // namespace

ScanPlan PlanScan(storage::ObjectStore& store, const TableMetadata& table, const Snapshot& snapshot,
                  const Predicate& filter) {
  const Pruner pruner(table, filter);
  ScanPlan plan;
  std::vector<ManifestFile> of_data;
  std::vector<ManifestFile> of_deletes;
  for (ManifestFile& manifest : ReadManifestList(store, table, snapshot)) {
    ++plan.manifests_total;
    if (!manifest.holds_deletes) plan.files_total += manifest.files.live();
    if (manifest.files.live() == 0 || !pruner.MightMatch(manifest)) continue;
    (manifest.holds_deletes ? of_deletes : of_data).push_back(std::move(manifest));
  }
  std::ranges::reverse(of_data);  // Oldest first, so that rows tend to come in the order they were added.
  plan.tasks = Collect(store, table, of_data, {.field_ids = pruner.field_ids()}, [&](DataFile& file) {
    const bool kept = pruner.MightMatch(file);
    file.metrics = std::vector<ColumnMetrics>();
    return kept;
  });
  if (plan.tasks.empty()) of_deletes.clear();
  plan.manifests_read = std::ssize(of_data) + std::ssize(of_deletes);

  // The metrics of a delete file say nothing sure of the other columns of the rows that it deletes.
  DeleteIndex deletes(table);
  for (ScanTask& found :
       Collect(store, table, of_deletes, {.field_ids = {kDeletedPathId}}, [](DataFile&) { return true; })) {
    deletes.Add(std::move(found.file), found.sequence_number);
  }
  for (ScanTask& task : plan.tasks) task.deletes = deletes.For(task.file, task.sequence_number);
  return plan;
}

}  // namespace tarn::iceberg
