#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

/// Reads a whole file and returns `parse(bytes)`. Errors about its contents come to name the file.
template <typename Parse>
auto ParseStoredFile(storage::ObjectStore& store, const std::string& location, Parse parse) {
  const std::string bytes = store.Read(location);
  try {
    return parse(bytes);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt && error.code() != ErrorCode::kUnsupported) throw;
    throw Error(error.code(), "cannot read '" + location + "': " + error.what(), Hint{error.hint()});
  }
}

/// Removes files that no table refers to. Gives up at the first failure, because the store may be down.
inline void RemoveUnused(storage::ObjectStore& store, const std::vector<std::string>& locations) noexcept {
  try {
    for (const std::string& location : locations) store.Remove(location);
  } catch (const std::exception&) {
    // What stays is only an orphan.
  }
}

}  // namespace tarn::iceberg
