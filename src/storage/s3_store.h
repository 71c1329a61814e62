#pragma once

#include <future>
#include <memory>

#include "storage/io_counter.h"
#include "storage/object_store.h"

namespace tarn::storage {

/// A store whose locations are s3://bucket/key. Starts the AWS SDK.
///
/// It calls the SDK itself, because Arrow's S3 file system cannot ask for SSE-S3 or SSE-KMS, and writes a
/// folder marker whenever it removes an object.
std::unique_ptr<ObjectStore> OpenS3Store(const StoreOptions& options, std::shared_ptr<IoCounter> counter);

/// Starts the AWS SDK on another thread, which the result's destructor joins. That takes about 20 ms.
[[nodiscard]] std::future<void> PrepareS3();

}  // namespace tarn::storage
