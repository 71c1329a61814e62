#pragma once

#include <string>
#include <string_view>

#include "iceberg/table_metadata.h"

namespace tarn::iceberg {

/// Reads format versions 1 and 2. Throws kCorrupt, or kUnsupported for a later version.
TableMetadata ParseTableMetadata(std::string_view text);

/// Writes format version 2, with everything that ParseTableMetadata() kept.
std::string ToJson(const TableMetadata& table);
std::string ToJson(const Schema& schema);
/// Only the array of fields, as a manifest's header holds it.
std::string PartitionFieldsToJson(const PartitionSpec& spec);

}  // namespace tarn::iceberg
