#include "ingest/decode/json_nesting.h"

#include <algorithm>
#include <bit>

#include "ingest/decode/wide_block.h"

namespace tarn::ingest {

template <typename Block>
std::uint64_t JsonNesting::OutsideStrings(const Block& block, std::size_t size) {
  const std::uint64_t valid = ByteBlock::First(size);
  std::uint64_t escaped = escape_pending_ ? 1 : 0;
  escape_pending_ = false;
  for (std::uint64_t bits = block.Equal('\\') & valid & ~escaped; bits != 0; bits &= ~escaped) {
    const std::uint64_t backslash = bits & -bits;
    bits ^= backslash;
    escaped |= backslash << 1;
    escape_pending_ = (backslash >> (size - 1)) != 0;
  }
  const std::uint64_t inside = Block::FlipFromEach(block.Equal('"') & valid & ~escaped) ^ in_string_;
  in_string_ = 0 - (inside >> 63);
  return ~inside & valid;
}

template <typename Block>
JsonNesting::Stop JsonNesting::AdvanceBy(std::string_view text, std::size_t& at) {
  for (; at < text.size(); at += ByteBlock::kSize) {
    const Block block(text.data() + at);
    std::size_t size = std::min(text.size() - at, ByteBlock::kSize);
    const std::uint64_t newlines = block.Equal('\n') & ByteBlock::First(size);
    if (newlines != 0) size = std::countr_zero(newlines) + 1;
    const std::uint64_t outside = OutsideStrings(block, size);
    const std::uint64_t blanks = block.AtMost(' ') & outside;
    const std::uint64_t opens = block.EqualFolded('{');
    for (std::uint64_t bits = (opens | block.EqualFolded('}')) & outside; bits != 0; bits &= bits - 1) {
      const int bit = std::countr_zero(bits);
      const std::uint64_t opening = (opens >> bit) & 1;
      depth_ += (2 * opening) - 1;
      // Braces have bit 5, and square brackets do not.
      const std::uint64_t opened = (objects_ << 1) | ((text[at + bit] >> 5) & 1);
      objects_ = (opened & -opening) | ((objects_ >> 1) & (opening - 1));
      if (depth_ == 0) {
        spaced_ |= blanks & ByteBlock::First(bit);
        at += bit + 1;
        return Stop::kClosed;
      }
    }
    spaced_ |= blanks;
    if (newlines != 0) {
      at += size;
      return Stop::kNewline;
    }
  }
  at = text.size();
  return Stop::kOutOfText;
}

JsonNesting::Stop JsonNesting::Advance(std::string_view text, std::size_t& at) {
  return WithWidestBlock([&]<typename Block>() {
    // Copies stay in registers, since the text cannot overlap them.
    JsonNesting nesting = *this;
    std::size_t position = at;
    const Stop stop = nesting.AdvanceBy<Block>(text, position);
    *this = nesting;
    at = position;
    return stop;
  });
}

}  // namespace tarn::ingest
