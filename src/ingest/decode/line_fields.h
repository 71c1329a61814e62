#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ingest/decode/arena.h"

namespace tarn::ingest {

/// Cuts padded lines into fields.
class LineFields {
 public:
  /// A run of spaces is one separator, and lines that commas or semicolons separate are read as CSV.
  /// False if a quote is not closed.
  bool Split(std::string_view line, char separator, bool quoted, Arena& arena);

  std::size_t size() const { return size_; }
  std::string_view operator[](std::size_t index) const {
    if (short_line_ == nullptr) return fields_[index];
    return {short_line_ + starts_[index], starts_[index + 1] - starts_[index] - 1};
  }

  /// Forgets empty fields at the end, as a spreadsheet pads rows with, down to `least` fields.
  void TrimTo(std::size_t least) {
    while (size_ > least && (*this)[size_ - 1].empty()) --size_;
  }

  /// What follows this many fields is one last field, so that memory stays small for any line.
  static constexpr std::size_t kMostFields = 4096;

 private:
  static constexpr std::size_t kLongestShort = 1024;

  bool SplitShort(std::string_view line, char separator);
  void SplitPlain(std::string_view line, char separator);
  bool SplitQuoted(std::string_view line, char separator, Arena& arena);

  std::vector<std::string_view> fields_ = std::vector<std::string_view>(kMostFields + ByteBlock::kSize + 1);
  /// If not null, its fields are by `starts_`, which has one more for the end.
  const char* short_line_ = nullptr;
  std::array<std::uint32_t, kLongestShort + ByteBlock::kSize> starts_{};
  std::size_t size_ = 0;
};

}  // namespace tarn::ingest
