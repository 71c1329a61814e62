#include "detect/sigma/literal_set.h"

#include <algorithm>
#include <numeric>

namespace tarn::detect::sigma {
namespace {

/// Not 256: rows would then all compete for the same few sets of the cache.
constexpr std::size_t kRowSize = 288;
/// 9 MiB of moves. A text that needs more starts the table anew.
constexpr std::size_t kMostRows = 16384;
constexpr std::size_t kFirstRow = 1;

}  // namespace

LiteralSet::LiteralSet(const std::vector<std::string>& literals) : literals_(literals.size()) {
  Grow(literals);
  // Shorter prefixes come first, so all that Next reads is complete.
  for (std::uint32_t parent = 0; parent + 1 < prefixes_.size(); ++parent) {
    for (auto place = prefixes_[parent].first_child; place < prefixes_[parent + 1].first_child; ++place) {
      Prefix& child = prefixes_[place];
      child.suffix = parent == 0 ? 0 : Next(prefixes_[parent].suffix, child.last_byte);
      (child.literal == kNone ? child.literal : literals_[child.literal].shorter) =
          prefixes_[child.suffix].literal;
    }
  }
  ClearMoves();
}

/// Makes the tree of prefixes, a level at a time.
void LiteralSet::Grow(const std::vector<std::string>& literals) {
  std::vector<std::uint32_t> sorted(literals.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::sort(sorted, [&](std::uint32_t a, std::uint32_t b) { return literals[a] < literals[b]; });
  // For each prefix of a level, the part of `sorted` that starts with it.
  std::vector<std::pair<std::size_t, std::size_t>> level{{0, sorted.size()}};
  std::vector<std::pair<std::size_t, std::size_t>> next;
  prefixes_.emplace_back();
  for (std::size_t length = 0, place = 0; !level.empty(); ++length) {
    for (auto [at, end] : level) {
      for (; at < end && literals[sorted[at]].size() == length; ++at) prefixes_[place].literal = sorted[at];
      prefixes_[place++].first_child = static_cast<std::uint32_t>(prefixes_.size());
      while (at < end) {
        const std::size_t first = at;
        const char byte = literals[sorted[first]][length];
        while (at < end && literals[sorted[at]][length] == byte) ++at;
        prefixes_.push_back({.last_byte = static_cast<unsigned char>(byte)});
        next.emplace_back(first, at);
      }
    }
    level.swap(next);
    next.clear();
  }
  prefixes_.push_back({.first_child = static_cast<std::uint32_t>(prefixes_.size())});
}

std::uint32_t LiteralSet::Next(std::uint32_t prefix, unsigned char byte) const {
  for (;; prefix = prefixes_[prefix].suffix) {
    const auto end = prefixes_.begin() + prefixes_[prefix + 1].first_child;
    const auto child = std::ranges::lower_bound(prefixes_.begin() + prefixes_[prefix].first_child, end, byte,
                                                {}, &Prefix::last_byte);
    if (child != end && child->last_byte == byte)
      return static_cast<std::uint32_t>(child - prefixes_.begin());
    if (prefix == 0) return 0;
  }
}

void LiteralSet::ClearMoves() {
  for (const Row& row : rows_) prefixes_[row.prefix].row = 0;
  rows_.assign(kFirstRow, {});
  moves_.clear();
  RowOf(0);
}

std::uint16_t LiteralSet::RowOf(std::uint32_t prefix) {
  if (prefixes_[prefix].row == 0) {
    prefixes_[prefix].row = static_cast<std::uint16_t>(rows_.size());
    rows_.push_back({prefix, prefixes_[prefix].literal});
    moves_.resize(rows_.size() * kRowSize);
  }
  return prefixes_[prefix].row;
}

LiteralSet::Move LiteralSet::Learn(std::size_t row, unsigned char byte) {
  const std::uint32_t next = Next(rows_[row].prefix, byte);
  const bool full = prefixes_[next].row == 0 && rows_.size() == kMostRows;
  if (full) ClearMoves();
  const auto move = static_cast<Move>((2 * RowOf(next)) + (prefixes_[next].literal == kNone ? 0 : 1));
  if (!full) moves_[(row * kRowSize) + byte] = move;
  return move;
}

void LiteralSet::Find(std::string_view text, std::vector<std::uint32_t>& found) {
  found.clear();
  std::size_t row = kFirstRow;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    Move move = moves_[(row * kRowSize) + byte];
    if (move == 0) [[unlikely]] {
      move = Learn(row, byte);
    }
    row = move / 2;
    if (move % 2 == 0) continue;
    // Those that a literal ends with were found along with it.
    for (auto at = rows_[row].literal; at != kNone && !literals_[at].found; at = literals_[at].shorter) {
      literals_[at].found = true;
      found.push_back(at);
    }
  }
  for (const std::uint32_t literal : found) literals_[literal].found = false;
}

}  // namespace tarn::detect::sigma
