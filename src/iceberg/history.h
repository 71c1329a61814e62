#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "iceberg/change_files.h"
#include "iceberg/manifest.h"

// What has happened to a table since one of its snapshots, or since it was empty.
namespace tarn::iceberg {

/// Throws kCommitConflict if `table`, whose current snapshot lists `manifests`, was rolled back since `read`,
/// or may have gained such rows matching `filter` as `phantoms` names.
void RequireNoPhantoms(storage::ObjectStore& store, const TableMetadata& read, const TableMetadata& table,
                       const std::vector<ManifestFile>& manifests, Phantoms phantoms,
                       const Predicate& filter);

/// The files that hold exactly the rows added since `snapshot_id`, even if they were compacted afterwards.
/// Nothing if rows were also changed or deleted, or if the snapshots between are no longer kept.
std::optional<std::vector<ScanTask>> AppendedSince(storage::ObjectStore& store, const TableMetadata& table,
                                                   std::optional<std::int64_t> snapshot_id);

}  // namespace tarn::iceberg
