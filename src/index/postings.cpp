#include "index/postings.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace tarn::index {
namespace {

/// No term has the highest space.
constexpr Key kEnd = std::numeric_limits<Key>::max();

class Cursor {
 public:
  explicit Cursor(const PostingSource& source) : source_(source) {}

  /// Moves to the next key that is kept, and returns what it becomes.
  Key Advance() {
    for (;;) {
      if (++entry_ >= block_.keys.size()) {
        if (!source_.next(block_)) return kEnd;
        entry_ = 0;
      }
      const Key key = block_.keys[entry_];
      if (const int slot = source_.slots[SlotOf(key)]; slot != PostingSource::kDropped)
        return KeyOf(TermOf(key), slot);
    }
  }

  void Copy(Key key, BlockEncoder& out) const {
    for (const std::uint32_t old : block_.FilesOf(entry_)) {
      if (const int file = source_.files[old]; file != PostingSource::kDropped) out.Add(key, file);
    }
  }

 private:
  const PostingSource& source_;
  Block block_;
  std::size_t entry_ = 0;
};

}  // namespace

void MergePostings(const std::vector<PostingSource>& sources, BlockEncoder& out) {
  // A tournament, since hashes make the branches of a heap unpredictable. The left player wins a tie.
  std::vector<Cursor> cursors(sources.begin(), sources.end());
  const std::size_t leaves = std::bit_ceil(sources.size());
  std::vector<Key> keys(2 * leaves, kEnd);
  std::vector<std::size_t> winners(2 * leaves);
  const auto advance = [&](std::size_t cursor) {
    std::size_t node = leaves + cursor;
    keys[node] = cursors[cursor].Advance();
    winners[node] = cursor;
    for (node /= 2; node > 0; node /= 2) {
      const std::size_t child = (2 * node) + (keys[(2 * node) + 1] < keys[2 * node] ? 1 : 0);
      keys[node] = keys[child];
      winners[node] = winners[child];
    }
  };
  for (std::size_t cursor = 0; cursor < cursors.size(); ++cursor) advance(cursor);
  for (; keys[1] != kEnd; advance(winners[1])) cursors[winners[1]].Copy(keys[1], out);
  out.Flush();
}

}  // namespace tarn::index
