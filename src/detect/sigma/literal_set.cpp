#include "detect/sigma/literal_set.h"

#include <algorithm>
#include <numeric>

namespace tarn::detect::sigma {
namespace {

/// About 3 MiB of moves, and 8 MiB at most. Texts that need more start the table anew.
constexpr std::size_t kMostRows = 16384;
constexpr std::size_t kBlockSize = 512;
constexpr std::size_t kLanes = 4;
constexpr std::size_t kShortestLane = 8;
constexpr std::size_t kFirstRow = 1;

}  // namespace

LiteralSet::LiteralSet(const std::vector<std::string>& literals) : literals_(literals.size()) {
  Grow(literals);
  // Shorter prefixes come first, so all that Next reads is complete.
  for (std::uint32_t parent = 0; parent + 1 < prefixes_.size(); ++parent) {
    for (auto place = prefixes_[parent].first_child; place < prefixes_[parent + 1].first_child; ++place) {
      Prefix& child = prefixes_[place];
      child.length = prefixes_[parent].length + 1;
      if (columns_[child.last_byte] == 0) columns_[child.last_byte] = static_cast<std::uint16_t>(row_size_++);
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
    rows_.push_back({prefix, prefixes_[prefix].literal, prefixes_[prefix].length});
    moves_.resize(rows_.size() * row_size_);
  }
  return prefixes_[prefix].row;
}

[[gnu::cold]] LiteralSet::Move LiteralSet::Learn(std::size_t row, unsigned char byte) {
  const std::uint32_t next = Next(rows_[row].prefix, byte);
  const auto move = static_cast<Move>((2 * RowOf(next)) + (prefixes_[next].literal == kNone ? 0 : 1));
  return moves_[(row * row_size_) + columns_[byte]] = move;
}

/// Returns the row that it ends in. Each move waits for the one before it to come from memory, so the block
/// is cut into lanes that are walked side by side, all but the first as if a text started there.
std::size_t LiteralSet::FindInBlock(std::size_t row, std::string_view block,
                                    std::vector<std::uint32_t>& found) {
  std::array<Move, 2 * kBlockSize> endings;
  std::size_t count = 0;
  const auto advance = [&](std::size_t& from, std::size_t at) __attribute__((always_inline)) {
    const auto byte = static_cast<unsigned char>(block[at]);
    Move move = moves_[(from * row_size_) + columns_[byte]];
    if (move == 0) move = Learn(from, byte);
    from = move / 2;
    endings[count] = move;
    count += move % 2;
  };
  const std::size_t length = block.size() < kLanes * kShortestLane ? 0 : block.size() / kLanes;
  std::array<std::size_t, kLanes> lanes{row, kFirstRow, kFirstRow, kFirstRow};
  for (std::size_t at = 0; at < length; ++at) {
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < kLanes; ++lane) advance(lanes[lane], (lane * length) + at);
  }
  row = lanes[0];
  for (std::size_t lane = 1; lane < kLanes; ++lane) {
    // The true walk goes on into the lane until its prefix lies wholly in there. From then on the two agree.
    std::size_t at = 0;
    for (; at < length && rows_[row].length > at; ++at) advance(row, (lane * length) + at);
    if (at < length) row = lanes[lane];
  }
  for (std::size_t at = kLanes * length; at < block.size(); ++at) advance(row, at);

  for (std::size_t i = 0; i < count; ++i) {
    // Those that a literal ends with were found along with it.
    for (auto at = rows_[endings[i] / 2].literal; at != kNone && !literals_[at].found;
         at = literals_[at].shorter) {
      literals_[at].found = true;
      found.push_back(at);
    }
  }
  return row;
}

void LiteralSet::Find(std::string_view text, std::vector<std::uint32_t>& found) {
  found.clear();
  for (std::size_t at = 0, row = kFirstRow; at < text.size(); at += kBlockSize) {
    if (rows_.size() + (2 * kBlockSize) > kMostRows) {
      const std::uint32_t prefix = rows_[row].prefix;
      ClearMoves();
      row = RowOf(prefix);
    }
    row = FindInBlock(row, text.substr(at, kBlockSize), found);
  }
  for (const std::uint32_t literal : found) literals_[literal].found = false;
}

}  // namespace tarn::detect::sigma
