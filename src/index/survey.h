#pragma once

#include <string>
#include <vector>

#include "index/maintenance.h"
#include "index/segment.h"

namespace tarn::index {

/// What an index has and lacks.
struct Survey {
  Survey(const Folder& folder, const iceberg::TableMetadata& table, Depth depth);

  /// Of the current snapshot. None if the index is off.
  std::vector<iceberg::DataFile> files;
  FileSet covered;
  /// The latest time of indexing in any intact object.
  Micros latest = 0;
  std::vector<storage::ObjectInfo> intact;
  std::vector<storage::ObjectInfo> damaged;
};

}  // namespace tarn::index
