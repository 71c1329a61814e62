#pragma once

#include <functional>
#include <vector>

#include "index/block.h"

namespace tarn::index {

/// Postings in order, and what their slots and files are to become.
struct PostingSource {
  static constexpr int kDropped = -1;

  /// Fills the next block. False at the end.
  std::function<bool(Block&)> next;
  /// Each rises, but for kDropped.
  std::vector<int> slots;
  std::vector<int> files;
};

/// No source's files may come before those of an earlier source. Holds a block of each in memory.
void MergePostings(const std::vector<PostingSource>& sources, BlockEncoder& out);

}  // namespace tarn::index
