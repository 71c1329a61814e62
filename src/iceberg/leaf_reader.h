#pragma once

#include <functional>
#include <span>

#include "iceberg/data_file.h"
#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

/// Visits the rows of a Parquet file of `table` in order, with a value for each of `field_ids`, which are
/// leaves outside lists and maps. A value reads the same before and after its column was widened. A column
/// that a data file lacks has its identity partition's value, or is null.
/// Throws kCorrupt or kUnsupported, naming the file.
void ReadLeaves(storage::ObjectStore& store, const TableMetadata& table, const DataFile& file,
                std::span<const int> field_ids, const std::function<void(std::span<const Literal>)>& visit);

}  // namespace tarn::iceberg
