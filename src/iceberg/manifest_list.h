#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "iceberg/manifest.h"
#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

/// The summary's "engine-name" in the snapshots that we write.
inline constexpr std::string_view kEngineName = "tarn";

/// The manifests of a snapshot, all of them `counted`. Throws kCorrupt, naming the file.
std::vector<ManifestFile> ReadManifestList(storage::ObjectStore& store, const TableMetadata& table,
                                           const Snapshot& snapshot);

std::vector<ManifestFile> ParseManifestList(std::string_view bytes);
std::string SerializeManifestList(const Snapshot& snapshot, const std::vector<ManifestFile>& manifests);

}  // namespace tarn::iceberg
