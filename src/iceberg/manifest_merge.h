#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "iceberg/manifest.h"
#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

/// Chooses which of a snapshot's `manifests` (newest first) the next snapshot should merge, given that it
/// adds `adding` more. Returns groups of indexes, each oldest first.
///
/// Manifests that are half full stay as they are, and one is merged again only with at least as many entries
/// as its own. So an entry is rewritten only a few times, however many commits follow.
std::vector<std::vector<std::size_t>> PlanMerges(const TableMetadata& table,
                                                 const std::vector<ManifestFile>& manifests,
                                                 std::size_t adding);

/// Writes the live entries of `group`, which share a partition spec, as one manifest of existing files.
ManifestFile MergeManifests(storage::ObjectStore& store, const TableMetadata& table,
                            const std::vector<ManifestFile>& group, const std::string& location);

}  // namespace tarn::iceberg
