#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "iceberg/manifest.h"
#include "iceberg/table_metadata.h"

namespace tarn::iceberg {

/// The files that a snapshot adds, or those that it removes.
struct FileCounts {
  void Add(const DataFile& file);
  std::int64_t files() const { return data_files + delete_files; }

  std::int64_t data_files = 0;
  std::int64_t delete_files = 0;
  std::int64_t records = 0;
  std::int64_t position_deletes = 0;
  std::int64_t equality_deletes = 0;
  std::int64_t bytes = 0;
};

/// The summary of a snapshot that lists `manifests`, under the spec's keys. `parent` may be null.
Properties Summarize(std::string_view operation, const FileCounts& added, const FileCounts& removed,
                     const Snapshot* parent, const std::vector<ManifestFile>& manifests);

/// The part of a summary that the manifest list alone gives: how many files and rows there are.
Properties TotalsOf(const std::vector<ManifestFile>& manifests);

bool WrittenByTarn(const Snapshot& snapshot);

/// Throws kCorrupt if a snapshot of ours counts other files or rows than its manifest list does. An Avro file
/// that is cut between two blocks still parses.
void RequireTotals(const Snapshot& snapshot, const std::vector<ManifestFile>& manifests);

}  // namespace tarn::iceberg
