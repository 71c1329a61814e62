#pragma once

#include <functional>
#include <string>
#include <vector>

#include "iceberg/data_file.h"
#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

/// Durably writes a position delete file that names only `data`, and the rows of it that are flagged.
DataFile WritePositionDeletes(storage::ObjectStore& store, const TableMetadata& table, const DataFile& data,
                              const std::vector<bool>& deleted);

/// Visits the path and the position in each row of a position delete file.
void ReadPositionDeletes(storage::ObjectStore& store, const TableMetadata& table, const DataFile& file,
                         const std::function<void(const std::string&, std::int64_t)>& visit);

}  // namespace tarn::iceberg
