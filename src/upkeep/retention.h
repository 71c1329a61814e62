#pragma once

#include <cstdint>
#include <vector>

#include "base/time.h"
#include "catalog/warehouse.h"
#include "iceberg/scan.h"

namespace tarn::upkeep {

struct RetentionPlan {
  Micros cutoff = 0;
  std::vector<iceberg::ScanTask> files;
};

/// The data files whose partition or statistics prove that every row's time is before the table's retention
/// began. A NULL time is never too old.
RetentionPlan PlanRetention(storage::ObjectStore& store, const iceberg::TableMetadata& table, Micros now);

/// Takes those files out of the table in one `delete` snapshot. The ledger stays as it is, so that their
/// inputs are not taken again. The caller holds a lease.
RetentionPlan ApplyRetention(const catalog::Warehouse& warehouse, const catalog::TableName& name, Micros now);

}  // namespace tarn::upkeep
