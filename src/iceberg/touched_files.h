#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "iceberg/manifest.h"
#include "iceberg/scan.h"

namespace tarn::iceberg {

using Locations = std::unordered_set<std::string>;

/// The data files that a change removes or deletes rows of, as it read them.
class TouchedFiles {
 public:
  void Add(const ScanTask& task, bool removed);
  bool empty() const { return tasks_.empty(); }

  /// The removed data files, and the delete files that name only one touched file.
  const Locations& removed() const { return removed_; }

  /// False only if the manifest lists no file of a touched partition.
  bool MightConcern(const TableMetadata& table, const ManifestFile& manifest) const;

  /// Throws kCommitConflict unless `manifests` list each file, with the delete files that it had.
  /// It compares states, not histories, so it holds after expiry and rollback too.
  void RequireUnchanged(storage::ObjectStore& store, const TableMetadata& table,
                        const std::vector<ManifestFile>& manifests) const;

 private:
  std::unordered_map<std::string, ScanTask> tasks_;
  Locations removed_;
  std::map<int, std::map<std::string, std::vector<Literal>>> partitions_;  ///< By spec id, then by key.
};

/// Visits the live entries of a manifest.
void ReadLiveEntries(storage::ObjectStore& store, const TableMetadata& table, const ManifestFile& manifest,
                     std::vector<int> metric_ids, const std::function<void(ManifestEntry&)>& visit);

}  // namespace tarn::iceberg
