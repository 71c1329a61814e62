#pragma once

#include <vector>

#include "iceberg/table_metadata.h"

// Partitioning, for a new table and for one that has files. These throw kInvalidSql for a transform that does
// not suit its column, for fields that repeat each other, and for a name that is taken.
namespace tarn::iceberg {

/// The first spec of a table. It gives `fields` their ids, and names those that have no name.
PartitionSpec FirstSpec(const Schema& schema, std::vector<PartitionField> fields);

/// Makes `fields` the partitioning of new files. A field that any earlier spec had gets its id back, and so
/// does a whole spec. False if nothing changed.
bool SetPartitioning(TableMetadata& table, std::vector<PartitionField> fields);

}  // namespace tarn::iceberg
