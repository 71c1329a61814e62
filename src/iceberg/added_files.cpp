#include "iceberg/added_files.h"

#include "iceberg/manifest_list.h"
#include "iceberg/touched_files.h"

namespace tarn::iceberg {

std::vector<ScanTask> FilesAddedBy(storage::ObjectStore& store, const TableMetadata& table,
                                   const Snapshot& snapshot) {
  std::vector<ScanTask> tasks;
  for (const ManifestFile& manifest : ReadManifestList(store, table, snapshot)) {
    if (manifest.holds_deletes || manifest.added_snapshot_id != snapshot.id || manifest.files.added == 0)
      continue;
    ReadLiveEntries(store, table, manifest, {}, [&](ManifestEntry& entry) {
      if (entry.status == EntryStatus::kAdded && entry.snapshot_id == snapshot.id)
        tasks.push_back({std::move(entry.file), snapshot.sequence_number});
    });
  }
  return tasks;
}

}  // namespace tarn::iceberg
