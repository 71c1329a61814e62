#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "query/search/scan.h"
#include "storage/scratch_file.h"

namespace tarn::query::search {

/// Puts the events of all tables in order, in little memory: what does not fit goes to a scratch file in
/// sorted runs. Events of one time are ordered by what they hold, so the order never depends on the files.
class Timeline {
 public:
  Timeline(std::filesystem::path scratch_folder, bool newest_first);
  ~Timeline();
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  void Add(std::uint32_t table, const FoundEvent& event);
  /// Once, and while `visit` returns true.
  void Read(const std::function<bool(std::uint32_t table, const FoundEvent&)>& visit);

 private:
  class Run;

  bool Before(const char* a, const char* b) const;
  void Sort();
  void Spill();

  std::filesystem::path folder_;
  bool newest_first_;
  /// Whole records, and where each starts.
  std::string records_;
  std::vector<std::size_t> starts_;
  std::optional<storage::ScratchFile> file_;
  std::vector<std::int64_t> run_ends_;
};

}  // namespace tarn::query::search
