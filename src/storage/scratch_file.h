#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace tarn::storage {

/// A temporary file that has no name, so that nothing of it outlives the process. Thread-safe.
class ScratchFile {
 public:
  /// Creates `folder` if it is missing.
  explicit ScratchFile(const std::filesystem::path& folder);
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  /// Returns the offset at which `bytes` now stand.
  std::int64_t Append(std::string_view bytes);
  void Read(std::int64_t offset, std::span<char> into) const;

  std::int64_t size() const { return size_; }
  int descriptor() const { return descriptor_; }

 private:
  std::filesystem::path folder_;
  int descriptor_ = -1;
  std::atomic<std::int64_t> size_ = 0;
};

}  // namespace tarn::storage
