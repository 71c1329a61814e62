#pragma once

#include <vector>

#include "iceberg/scan.h"

namespace tarn::iceberg {

/// The data files that one snapshot added, without any delete files.
std::vector<ScanTask> FilesAddedBy(storage::ObjectStore& store, const TableMetadata& table,
                                   const Snapshot& snapshot);

}  // namespace tarn::iceberg
