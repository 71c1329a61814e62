#pragma once

#include <vector>

#include "catalog/external/table.h"
#include "storage/object_store.h"

namespace tarn::ingest {

/// Gives a new table, which has its location and columns, the partition keys that most files' folders
/// suggest, and a layout unless it is Hive's.
void InferPartitionKeys(catalog::external::Table& table, const std::vector<storage::ObjectInfo>& files);

}  // namespace tarn::ingest
