#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "iceberg/data_file.h"

namespace tarn::iceberg {

enum class EntryStatus : std::uint8_t { kExisting, kAdded, kDeleted };

/// One file in a manifest. A new entry leaves its sequence numbers to be inherited; reading fills them in.
struct ManifestEntry {
  EntryStatus status = EntryStatus::kAdded;
  std::optional<std::int64_t> snapshot_id;
  std::optional<std::int64_t> sequence_number;
  std::optional<std::int64_t> file_sequence_number;
  DataFile file;
};

/// The values of one partition field in a manifest. Bounds are in single-value binary form.
struct PartitionSummary {
  bool contains_null = false;
  std::optional<bool> contains_nan;
  std::optional<std::string> lower_bound;
  std::optional<std::string> upper_bound;
};

struct EntryCounts {
  std::int64_t added = 0;
  std::int64_t existing = 0;
  std::int64_t deleted = 0;

  void Add(EntryStatus status, std::int64_t count) {
    if (status == EntryStatus::kAdded) added += count;
    if (status == EntryStatus::kExisting) existing += count;
    if (status == EntryStatus::kDeleted) deleted += count;
  }
  std::int64_t live() const { return added + existing; }
  bool operator==(const EntryCounts&) const = default;
};

/// What a manifest list says of one manifest.
struct ManifestFile {
  std::string location;
  std::int64_t length = 0;
  int spec_id = 0;
  bool holds_deletes = false;
  std::int64_t sequence_number = 0;
  std::int64_t min_sequence_number = 0;
  std::int64_t added_snapshot_id = 0;
  EntryCounts files;
  EntryCounts rows;
  bool counted = true;                       ///< Format version 1 may leave `files` and `rows` out.
  std::vector<PartitionSummary> partitions;  ///< One for each partition field, or none at all.
  std::optional<std::string> key_metadata;

  void Count(const ManifestEntry& entry) {
    files.Add(entry.status, 1);
    rows.Add(entry.status, entry.file.record_count);
  }
};

/// The field ids that the spec gives to manifests and manifest lists.
namespace ids {
inline constexpr int kStatus = 0, kSnapshotId = 1, kDataFile = 2, kSequenceNumber = 3,
                     kFileSequenceNumber = 4;

inline constexpr int kFilePath = 100, kFileFormat = 101, kPartition = 102, kRecordCount = 103,
                     kFileSize = 104, kColumnSizes = 108, kValueCounts = 109, kNullCounts = 110,
                     kLowerBounds = 125, kUpperBounds = 128, kSplitOffsets = 132, kContent = 134,
                     kEqualityIds = 135, kNanCounts = 137, kSortOrderId = 140;

inline constexpr int kManifestPath = 500, kManifestLength = 501, kSpecId = 502, kAddedSnapshotId = 503,
                     kAddedFiles = 504, kExistingFiles = 505, kDeletedFiles = 506, kPartitions = 507,
                     kContainsNull = 509, kLowerBound = 510, kUpperBound = 511, kAddedRows = 512,
                     kExistingRows = 513, kDeletedRows = 514, kManifestSequenceNumber = 515,
                     kMinSequenceNumber = 516, kManifestContent = 517, kContainsNan = 518, kKeyMetadata = 519;
}  // namespace ids

}  // namespace tarn::iceberg
