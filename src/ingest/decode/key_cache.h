#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "ingest/decode/field_tree.h"

namespace tarn::ingest {

/// Remembers what a tree makes of the keys that records have, the unknown ones too. A short key that was
/// seen lately costs one branch, wherever it stands in the record.
class KeyCache {
 public:
  /// Forgets all, unless it is the same tree as before.
  void Use(const FieldTree& tree) {
    if (tree_ == &tree && fields_ == tree.size()) return;
    tree_ = &tree;
    fields_ = tree.size();
    entries_.assign(std::clamp<std::size_t>(std::bit_ceil(fields_ * 16), 256, 2048), {});
    shift_ = 64 - std::countr_zero(entries_.size());
  }

  /// As FieldTree::Resolve, for a padded key.
  FieldTree::Match Resolve(Slot parent, std::string_view key) {
    if (key.size() > kLongest) return Ask(parent, key);
    const char* mask = &kOnesThenZeros[kLongest - key.size()];
    const auto word = [&](std::size_t at) { return Load(key.data() + at) & Load(mask + at); };
    const Words words{word(0), word(8), word(16)};
    const auto tag = static_cast<std::uint32_t>((key.size() << 16U) | parent);
    const std::uint64_t hash = (words[0] * 0xff51afd7ed558ccd) + (words[1] * 0xc4ceb9fe1a85ec53) +
                               ((words[2] + tag) * 0x9e3779b97f4a7c15);
    Entry& entry = entries_[hash >> shift_];
    const std::uint64_t differing =
        (entry.key[0] ^ words[0]) | (entry.key[1] ^ words[1]) | (entry.key[2] ^ words[2]) | (entry.tag ^ tag);
    if (differing != 0) [[unlikely]]
      entry = {words, tag, Ask(parent, key)};
    return entry.match;
  }

 private:
  using Words = std::array<std::uint64_t, 3>;

  static constexpr std::size_t kLongest = sizeof(Words);
  static constexpr std::array<char, 2 * kLongest> kOnesThenZeros = [] {
    std::array<char, 2 * kLongest> bytes{};
    std::fill_n(bytes.begin(), kLongest, -1);
    return bytes;
  }();

  struct alignas(32) Entry {
    Words key{};
    std::uint32_t tag = ~0U;  ///< The key's size, then its parent.
    FieldTree::Match match;
  };

  static std::uint64_t Load(const char* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  [[gnu::noinline]] FieldTree::Match Ask(Slot parent, std::string_view key) const {
    return tree_->Resolve(parent, key);
  }

  const FieldTree* tree_ = nullptr;
  std::size_t fields_ = 0;
  std::vector<Entry> entries_;
  int shift_ = 0;
};

}  // namespace tarn::ingest
