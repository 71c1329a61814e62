#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "iceberg/manifest.h"
#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

/// The columns whose metrics are decoded. Metrics are nearly all of a manifest.
struct MetricsChoice {
  static MetricsChoice All() { return {.all = true}; }
  static MetricsChoice None() { return {}; }

  bool all = false;
  std::vector<int> field_ids;  ///< Sorted, each once.
};

/// May take the entry apart.
using EntryVisitor = std::function<void(ManifestEntry&)>;

/// Visits every entry, deleted ones too, with its snapshot id and sequence numbers inherited from `manifest`.
/// Throws kCorrupt, naming the file, also if it does not hold the entries that the manifest list counts.
void ReadManifest(storage::ObjectStore& store, const TableMetadata& table, const ManifestFile& manifest,
                  const MetricsChoice& metrics, const EntryVisitor& visit);

void ParseManifest(std::string_view bytes, const PartitionSpec& spec, const ManifestFile& manifest,
                   const MetricsChoice& metrics, const EntryVisitor& visit);

}  // namespace tarn::iceberg
