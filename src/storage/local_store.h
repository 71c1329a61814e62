#pragma once

#include <memory>

#include "storage/io_counter.h"
#include "storage/object_store.h"

namespace tarn::storage {

/// A store whose locations are plain paths.
std::unique_ptr<ObjectStore> OpenLocalStore(std::shared_ptr<IoCounter> counter);

}  // namespace tarn::storage
