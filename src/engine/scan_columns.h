#pragma once

#include <cstddef>
#include <vector>

#include "iceberg/schema.h"

namespace tarn::engine {

/// A field with the structs around it, the outermost first.
using FieldPath = std::vector<const iceberg::Field*>;

/// The primitive fields that lie in structs, and in no list or map. A scan can read each as a column of its
/// own, and numbers them in this order after the table's columns.
std::vector<FieldPath> StructLeaves(const iceberg::Schema& schema);

/// The column or the leaf that a scan has under this number. Null for a virtual column.
const iceberg::Field* ScanColumn(const iceberg::Schema& schema, std::size_t number);

}  // namespace tarn::engine
