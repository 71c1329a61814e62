#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/decode/arena.h"

namespace tarn::ingest {

/// Finds which of a few exact texts and prefixes (`Get*`) a text matches.
class PatternTable {
 public:
  static constexpr int kNoMatch = -1;

  explicit PatternTable(const std::vector<std::string>& patterns);

  /// The index of the exact pattern, or else of the longest prefix. `text` must be padded.
  int Find(std::string_view text) const {
    for (const Entry& entry : exact_[Bucket(text)]) {
      if (SameText(entry.text, text)) return entry.index;
    }
    if (text.empty()) return anything_;
    for (const Entry& entry : prefixes_[static_cast<std::uint8_t>(text.front()) % kBuckets]) {
      if (SameText(entry.text, text.substr(0, entry.text.size()))) return entry.index;
    }
    return anything_;
  }

  /// The index of "*".
  int anything() const { return anything_; }

 private:
  static constexpr std::size_t kBuckets = 64;

  struct Entry {
    std::string_view text;
    int index;
  };

  static std::size_t Bucket(std::string_view text) {
    if (text.empty()) return 0;
    const auto byte = [&](std::size_t at) { return std::size_t{static_cast<std::uint8_t>(text[at])}; };
    return ((text.size() * 7) + (byte(0) * 3) + (byte(text.size() / 2) * 5) + byte(text.size() - 1)) %
           kBuckets;
  }

  PaddedBuffer texts_;
  std::array<std::vector<Entry>, kBuckets> exact_;
  std::array<std::vector<Entry>, kBuckets> prefixes_;
  int anything_ = kNoMatch;
};

}  // namespace tarn::ingest
