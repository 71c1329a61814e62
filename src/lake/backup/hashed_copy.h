#pragma once

#include <cstdint>
#include <string>

#include "base/cancel.h"
#include "storage/object_store.h"

namespace tarn::lake::backup {

struct Content {
  std::int64_t size = 0;
  std::string sha256;

  bool operator==(const Content&) const = default;
};

/// Reads a file through, in little memory. `copy` may be null, and is left for the caller to commit.
Content ReadAndHash(storage::ObjectStore& store, const std::string& location, storage::ObjectWriter* copy,
                    const CancelToken* cancel);

/// Creates the folder if need be, and closes it to all but its owner. Does nothing on S3.
void MakePrivateFolder(const std::string& folder);

}  // namespace tarn::lake::backup
