#pragma once

#include <cstddef>
#include <memory>

#include "storage/object_store.h"

namespace tarn::storage {

/// `store`, but it remembers up to `capacity` bytes of the manifests and footers that it reads from S3. It
/// goes by names that hold a UUID, which no writer uses twice. It would hide the loss of such a file, so it
/// is for queries, and never for checks. `store` must outlive it.
std::unique_ptr<ObjectStore> CacheMetadata(ObjectStore& store, std::size_t capacity);

}  // namespace tarn::storage
