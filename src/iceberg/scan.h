#pragma once

#include <cstdint>
#include <vector>

#include "iceberg/data_file.h"
#include "iceberg/delete_index.h"
#include "iceberg/predicate.h"
#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

struct ScanTask {
  DataFile file;  ///< Without its metrics, which would make a large plan large in memory.
  std::int64_t sequence_number = 0;
  DeleteFiles deletes;
};

struct ScanPlan {
  std::vector<ScanTask> tasks;
  std::int64_t files_total = 0;
  std::int64_t manifests_total = 0;
  std::int64_t manifests_read = 0;
};

/// The files of `snapshot` that may hold a row matching `filter`, pruned by manifest, partition and column
/// statistics, each with the delete files that apply to it. Throws kUnsupported if one is not Parquet.
ScanPlan PlanScan(storage::ObjectStore& store, const TableMetadata& table, const Snapshot& snapshot,
                  const Predicate& filter);

}  // namespace tarn::iceberg
