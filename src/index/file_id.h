#pragma once

#include <cstdint>
#include <unordered_set>

#include "iceberg/data_file.h"

namespace tarn::index {

/// A hash of a data file's location as the manifest spells it, its size and its count of rows. The index
/// knows a file by nothing else.
struct FileId {
  static FileId Of(const iceberg::DataFile& file);

  bool operator==(const FileId&) const = default;

  struct Hash {
    std::size_t operator()(const FileId& id) const noexcept { return id.low; }
  };

  std::uint64_t low = 0;
  std::uint64_t high = 0;
};

using FileSet = std::unordered_set<FileId, FileId::Hash>;

}  // namespace tarn::index
