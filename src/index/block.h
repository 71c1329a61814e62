#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index/terms.h"

namespace tarn::index {

/// A term, then a slot: the place of a field in its segment's list. So one read finds a value in all fields.
using Key = std::uint64_t;
inline constexpr int kSlotBits = 64 - kTermBits;
inline constexpr std::size_t kMostSlots = std::size_t{1} << kSlotBits;

constexpr Key KeyOf(Term term, std::size_t slot) { return (term << kSlotBits) | slot; }
constexpr Term TermOf(Key key) { return key >> kSlotBits; }
constexpr std::size_t SlotOf(Key key) { return key % kMostSlots; }

/// Some keys in rising order, each with the rising numbers of the files that have it.
struct Block {
  std::span<const std::uint32_t> FilesOf(std::size_t entry) const {
    return {files.data() + (entry == 0 ? 0 : ends[entry - 1]), files.data() + ends[entry]};
  }
  void Clear() {
    keys.clear();
    ends.clear();
    files.clear();
  }

  std::vector<Key> keys;
  std::vector<std::uint32_t> ends;  ///< Where each key's files end.
  std::vector<std::uint32_t> files;
};

/// Throws kCorrupt, also for a file or slot that the counts do not allow.
void DecodeBlock(std::string_view bytes, std::size_t file_count, std::size_t slot_count, Block& block);

/// Cuts postings into blocks of a few kilobytes, and encodes them.
class BlockEncoder {
 public:
  using Sink = std::function<void(std::string bytes, Key first, Key last)>;

  BlockEncoder(std::size_t file_count, Sink sink) : file_count_(file_count), sink_(std::move(sink)) {}

  /// In order of key, then of file. A repeat is ignored.
  void Add(Key key, std::uint32_t file) {
    if (block_.keys.empty() || key != block_.keys.back()) {
      Begin(key);
    } else if (file == block_.files.back()) {
      return;
    }
    block_.files.push_back(file);
    ++block_.ends.back();
  }
  /// Ends the last block.
  void Flush();

 private:
  void Begin(Key key);

  std::size_t file_count_;
  Sink sink_;
  Block block_;
};

}  // namespace tarn::index
