#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/scratch_file.h"

namespace tarn::storage {

/// Sorts more strings than memory holds, by their bytes.
class SortedRecords {
 public:
  /// Without a folder to spill to, it keeps them all in memory.
  explicit SortedRecords(std::filesystem::path scratch_folder) : folder_(std::move(scratch_folder)) {}

  void Add(std::string record);
  /// Leaves it empty.
  void Drain(const std::function<void(std::string_view)>& visit);

 private:
  void Spill();

  std::filesystem::path folder_;
  std::vector<std::string> held_;
  std::size_t held_bytes_ = 0;
  std::optional<ScratchFile> file_;
  /// Where each sorted run ends in the file.
  std::vector<std::int64_t> run_ends_;
};

/// Bytes that sort as the numbers do.
inline constexpr std::size_t kSortKeySize = 8;
std::string SortKey(std::int64_t number);
/// Of the key that `bytes` starts with.
std::int64_t ReadSortKey(std::string_view bytes);

}  // namespace tarn::storage
