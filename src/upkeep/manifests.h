#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "base/cancel.h"
#include "catalog/warehouse.h"
#include "iceberg/manifest.h"

namespace tarn::upkeep {

/// Which of a snapshot's manifests are worth rewriting: small or oversized ones, and those whose ranges of
/// partitions overlap.
struct ManifestPlan {
  /// Each is rewritten apart from the others.
  std::vector<std::vector<iceberg::ManifestFile>> runs;
  std::int64_t manifests = 0;  ///< In the snapshot.
  std::int64_t rewritten = 0;  ///< In `runs`.
  std::int64_t surplus = 0;    ///< About how many fewer there would be.
  std::int64_t overlap = 0;    ///< The most that span one partition.

  /// Whether the gain is worth the work, if nobody has asked for it.
  bool due() const;
};

ManifestPlan PlanManifests(const iceberg::TableMetadata& table, std::vector<iceberg::ManifestFile> manifests);

struct ManifestReport {
  std::int64_t manifests_before = 0;
  std::int64_t manifests_after = 0;
  std::int64_t manifests_rewritten = 0;  ///< 0 if there was nothing to gain, and so no commit.
};

/// Lists the files of the current snapshot again, in full manifests sorted by partition, as a `replace`
/// snapshot. Safe beside other writers. The caller holds a lease.
ManifestReport RewriteManifests(
    const catalog::Warehouse& warehouse, const catalog::TableName& table, const CancelToken* cancel = nullptr,
    const std::filesystem::path& scratch_folder = std::filesystem::temp_directory_path());

}  // namespace tarn::upkeep
