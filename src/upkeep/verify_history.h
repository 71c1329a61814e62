#pragma once

#include <string>
#include <vector>

#include "iceberg/manifest.h"
#include "iceberg/table_metadata.h"

namespace tarn::upkeep {

/// Where one metadata file contradicts itself: in its ids, snapshots, refs and logs.
std::vector<std::string> FindContradictions(const iceberg::TableMetadata& table);

bool WrittenByTarn(const iceberg::Snapshot& snapshot);

/// Throws kCorrupt if a snapshot of ours counts other files or rows than its manifest list does. An Avro file
/// that is cut between two blocks still parses.
void RequireTotals(const iceberg::Snapshot& snapshot, const std::vector<iceberg::ManifestFile>& manifests);

}  // namespace tarn::upkeep
