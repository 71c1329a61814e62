#pragma once

#include <cstdint>
#include <string>

#include "base/time.h"
#include "iceberg/table_metadata.h"

namespace tarn::iceberg {

// Each gives the table with an earlier snapshot as its current one, under the schema of that time, for
// reading only. They throw kNotFound if the table has no such snapshot, or no longer.

TableMetadata AtSnapshot(TableMetadata table, std::int64_t snapshot_id);
/// A tag, or a branch, which has the table's present schema.
TableMetadata AtRef(TableMetadata table, const std::string& name);
/// The snapshot that was current at that time.
TableMetadata AtTime(TableMetadata table, Micros time);

}  // namespace tarn::iceberg
