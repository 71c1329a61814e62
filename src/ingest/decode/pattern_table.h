#pragma once

#include <array>
#include <bitset>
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
    if (const std::size_t hash = Hash(text); taken_hashes_[hash % taken_hashes_.size()]) {
      for (const Entry& entry : exact_[hash % kBuckets]) {
        if (SameText(entry.text, text)) return entry.index;
      }
    }
    if (text.empty()) return anything_;
    for (const Entry& entry : prefixes_[static_cast<std::uint8_t>(text.front()) % kBuckets]) {
      if (SameText(entry.text, text.substr(0, entry.text.size()))) return entry.index;
    }
    return anything_;
  }

 private:
  static constexpr std::size_t kBuckets = 64;

  struct Entry {
    std::string_view text;
    int index;
  };

  static std::size_t Hash(std::string_view text) {
    if (text.empty()) return 0;
    const auto byte = [&](std::size_t at) { return std::size_t{static_cast<std::uint8_t>(text[at])}; };
    return (text.size() * 263) + (byte(0) * 67) + (byte(text.size() / 2) * 21) + byte(text.size() - 1);
  }

  PaddedBuffer texts_;
  /// Most texts match nothing, and this tells so by a branch that seldom turns.
  std::bitset<2048> taken_hashes_;
  std::array<std::vector<Entry>, kBuckets> exact_;
  std::array<std::vector<Entry>, kBuckets> prefixes_;
  int anything_ = kNoMatch;  ///< The index of "*".
};

}  // namespace tarn::ingest
