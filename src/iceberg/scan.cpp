#include "iceberg/scan.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/parallel_reads.h"
#include "iceberg/pruning.h"

namespace tarn::iceberg {

ScanPlan PlanScan(storage::ObjectStore& store, const TableMetadata& table, const Snapshot& snapshot,
                  const Predicate& filter) {
  const Pruner pruner(table, filter);
  ScanPlan plan;
  std::vector<ManifestFile> manifests;
  for (ManifestFile& manifest : ReadManifestList(store, table, snapshot)) {
    ++plan.manifests_total;
    if (manifest.files.live() == 0) continue;
    if (manifest.holds_deletes) {
      throw Error(ErrorCode::kUnsupported,
                  "the table at '" + table.location + "' has delete files, which are not supported");
    }
    plan.files_total += manifest.files.live();
    if (pruner.MightMatch(manifest)) manifests.push_back(std::move(manifest));
  }
  plan.manifests_read = std::ssize(manifests);
  std::ranges::reverse(manifests);  // Oldest first, so that rows tend to come in the order they were added.

  const MetricsChoice metrics{.field_ids = pruner.field_ids()};
  std::vector<std::vector<ScanTask>> tasks(manifests.size());
  ReadInParallel(table.location, manifests.size(), [&](std::size_t i) {
    ReadManifest(store, table, manifests[i], metrics, [&](ManifestEntry& entry) {
      if (entry.status == EntryStatus::kDeleted || !pruner.MightMatch(entry.file)) return;
      entry.file.metrics = std::vector<ColumnMetrics>();
      tasks[i].push_back({std::move(entry.file), entry.sequence_number.value_or(0)});
    });
  });
  for (auto& of_manifest : tasks) std::ranges::move(of_manifest, std::back_inserter(plan.tasks));
  return plan;
}

}  // namespace tarn::iceberg
