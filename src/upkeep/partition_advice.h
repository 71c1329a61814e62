#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "iceberg/scan.h"

namespace tarn::upkeep {

struct CoarserPartitioning {
  std::int64_t bytes = 0;
  std::int64_t partitions_before = 0;
  std::int64_t partitions_after = 0;
  std::vector<iceberg::PartitionField> fields;
};

/// If the table has many partitions that are tiny on average, the finest partitioning under which it would
/// not, or else the coarsest that suits it. A time field is made coarser and any other is left out, beginning
/// with the one that has the most values. A log table stays partitioned by hour or day, as ingest needs.
std::optional<CoarserPartitioning> FindCoarserPartitioning(const iceberg::TableMetadata& table,
                                                           const std::vector<iceberg::ScanTask>& files);

}  // namespace tarn::upkeep
