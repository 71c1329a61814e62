#pragma once

#include <cstdint>
#include <optional>

#include "iceberg/table_metadata.h"

namespace tarn::upkeep {

/// What a table's properties ask of VACUUM. Throws kInvalidConfig, naming the property, for a bad value.
struct VacuumPolicy {
  explicit VacuumPolicy(const iceberg::TableMetadata& table);

  bool enabled;
  std::int64_t snapshot_age_ms;
  std::int64_t min_snapshots;
  std::int64_t ref_age_ms;
  std::int64_t metadata_files;  ///< Besides the current one.
  std::int64_t orphan_age_ms;
};

struct RetentionPolicy {
  std::int64_t days = 0;
  int field_id = 0;  ///< Of a date or timestamp column.
};

/// Empty if the table keeps its rows for ever. Throws kInvalidConfig if the properties do not suit the table.
std::optional<RetentionPolicy> RetentionPolicyOf(const iceberg::TableMetadata& table);

/// Throws kInvalidConfig unless every property that VACUUM and retention read is valid for this schema and
/// partition spec, and every one under `tarn.retention.` and `tarn.vacuum.` is known. Given the table
/// `before` a change, also throws if retention would go by another column without having been told to.
void CheckUpkeepProperties(const iceberg::TableMetadata& table,
                           const iceberg::TableMetadata* before = nullptr);

}  // namespace tarn::upkeep
