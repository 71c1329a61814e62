#pragma once

#include <map>
#include <string>
#include <vector>

#include "storage/object_store.h"

namespace tarn::ingest {

/// The names of the files in `metadata` that describe a table or point at its version, by the table's folder.
using IcebergFolders = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Among the files under `location`.
IcebergFolders FindIcebergTables(const std::string& location, const std::vector<storage::ObjectInfo>& files);

/// The newest metadata file of one of them. `warnings` is told where that is in doubt.
std::string NewestMetadata(storage::ObjectStore& store, const std::string& folder,
                           const std::vector<std::string>& names, std::vector<std::string>& warnings);

}  // namespace tarn::ingest
