#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "base/uuid.h"

namespace tarn::testing {

/// A fresh folder that is removed with the object.
class TempDir {
 public:
  TempDir() { std::filesystem::create_directories(path_); }
  ~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// Writes or replaces a file inside the folder and returns its path.
  std::string Write(const std::string& name, std::string_view bytes) const {
    const std::filesystem::path file = path_ / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << bytes;
    return file;
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / ("tarn-test-" + NewUuid());
};

}  // namespace tarn::testing
