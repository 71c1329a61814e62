#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "iceberg/avro/container.h"
#include "iceberg/manifest.h"
#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

/// When a manifest is full. A scan decodes every entry of a manifest that it cannot skip, so the count
/// matters as much as the size.
struct ManifestLimits {
  explicit ManifestLimits(const TableMetadata& table);

  std::int64_t entries = 512;
  std::int64_t bytes;
};

/// An entry in Avro, which takes a fraction of the memory that its metrics take as objects.
struct EncodedEntry {
  /// Throws unless the entry's partition values have these types.
  EncodedEntry(ManifestEntry source, const std::vector<Type>& partition_types);

  ManifestEntry entry;  ///< Without its metrics.
  avro::Encoder record;
};

/// Builds one manifest, of data files or of delete files, in memory.
class ManifestWriter {
 public:
  ManifestWriter(const TableMetadata& table, int spec_id, bool holds_deletes = false);

  /// The entry must be of this manifest's content and partition spec.
  void Add(const EncodedEntry& encoded);
  bool Reaches(const ManifestLimits& limits) const;

  /// Durably writes the manifest. Call AssignToSnapshot() on the result before listing it.
  ManifestFile Write(storage::ObjectStore& store, const std::string& location);

 private:
  struct Bounds {
    Literal lower;
    Literal upper;
  };

  void Summarize(const std::vector<Literal>& partition);

  storage::WriteOptions options_;
  std::vector<Type> partition_types_;
  avro::ContainerWriter container_;
  ManifestFile manifest_;
  std::vector<Bounds> bounds_;
};

/// Gives a new manifest the snapshot id and the sequence number that its added entries inherit.
void AssignToSnapshot(ManifestFile& manifest, const Snapshot& snapshot);

}  // namespace tarn::iceberg
