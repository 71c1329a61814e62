#pragma once

#include <string>
#include <vector>

#include "iceberg/table_metadata.h"

namespace tarn::upkeep {

/// Where one metadata file contradicts itself: in its ids, snapshots, refs and logs.
std::vector<std::string> FindContradictions(const iceberg::TableMetadata& table);

}  // namespace tarn::upkeep
