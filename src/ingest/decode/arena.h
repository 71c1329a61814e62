#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "ingest/decode/byte_block.h"

namespace tarn::ingest {

/// Uninitialised bytes followed by padding.
class PaddedBuffer {
 public:
  PaddedBuffer() = default;
  explicit PaddedBuffer(std::size_t size)
      : bytes_(static_cast<char*>(::operator new(size + kPadding))), size_(size) {
    std::memset(bytes_.get() + size, 0, kPadding);
  }

  char* data() const { return bytes_.get(); }
  std::size_t size() const { return size_; }
  std::string_view view() const { return {bytes_.get(), size_}; }

 private:
  struct Free {
    void operator()(char* bytes) const { ::operator delete(bytes); }
  };

  std::unique_ptr<char, Free> bytes_;
  std::size_t size_ = 0;
};

/// Holds the texts that one batch makes, all freed at once.
class Arena {
 public:
  char* Allocate(std::size_t size) {
    if (blocks_.empty() || size > blocks_.back().size() - used_) {
      blocks_.emplace_back(std::max(size, kBlockSize));
      used_ = 0;
    }
    used_ += size;
    return blocks_.back().data() + used_ - size;
  }

  std::string_view Copy(std::string_view text) {
    char* copy = Allocate(text.size());
    text.copy(copy, text.size());
    return {copy, text.size()};
  }

  void Clear() {
    blocks_.resize(!blocks_.empty() && blocks_.front().size() == kBlockSize ? 1 : 0);
    used_ = 0;
  }

 private:
  static constexpr std::size_t kBlockSize = 256 * kKiB;

  std::vector<PaddedBuffer> blocks_;
  std::size_t used_ = 0;
};

}  // namespace tarn::ingest
