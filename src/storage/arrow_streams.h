#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "storage/object_store.h"

namespace tarn::storage {

/// Fills all of `into`, which is never empty, or throws Error. Must be thread-safe.
using RangeReader = std::function<void(std::int64_t offset, std::span<char> into)>;

/// An Arrow file of `size` bytes. An Error from `read` travels in the Status, and Check() throws it again.
std::shared_ptr<arrow::io::RandomAccessFile> MakeInputFile(std::int64_t size, RangeReader read);

/// Where a new object's bytes wait until it is published. Destroying it discards what is not published.
class Staging {
 public:
  virtual ~Staging() = default;
  virtual void Append(std::string_view bytes) = 0;
  virtual void Publish() = 0;
};

/// Buffers small writes, and never publishes an object of which a write has failed.
std::unique_ptr<ObjectWriter> MakeObjectWriter(std::unique_ptr<Staging> staging);

}  // namespace tarn::storage
