#pragma once

#include <atomic>
#include <cstdint>

#include "storage/object_store.h"

namespace tarn::storage {

/// Shared by a store and the files that it has opened. Thread-safe.
class IoCounter {
 public:
  void CountRead(std::int64_t bytes) {
    ++read_requests_;
    read_bytes_ += bytes;
  }
  void CountWrite(std::int64_t bytes) {
    ++write_requests_;
    write_bytes_ += bytes;
  }
  void CountOther() { ++other_requests_; }

  IoCounts counts() const {
    return {read_requests_, read_bytes_, write_requests_, write_bytes_, other_requests_};
  }

 private:
  std::atomic<std::int64_t> read_requests_ = 0;
  std::atomic<std::int64_t> read_bytes_ = 0;
  std::atomic<std::int64_t> write_requests_ = 0;
  std::atomic<std::int64_t> write_bytes_ = 0;
  std::atomic<std::int64_t> other_requests_ = 0;
};

}  // namespace tarn::storage
