#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>

#include "ingest/decode/byte_block.h"

namespace tarn::ingest {

/// Follows JSON's brackets and strings, 64 bytes at a time, to find where a value ends.
class JsonNesting {
 public:
  enum class Stop : std::uint8_t { kClosed, kNewline, kOutOfText };

  explicit JsonNesting(std::size_t depth) : depth_(depth) {}

  /// Moves `at` past the bracket that closes the value, past the next newline, or to the end of the padded
  /// `text`, whichever comes first.
  Stop Advance(std::string_view text, std::size_t& at) {
    for (; at < text.size(); at += ByteBlock::kSize) {
      const ByteBlock block(text.data() + at);
      std::size_t size = std::min(text.size() - at, ByteBlock::kSize);
      const std::uint64_t blanks = block.AtMost(' ') & ByteBlock::First(size);
      const std::uint64_t newlines = blanks == 0 ? 0 : block.Equal('\n') & blanks;
      if (newlines != 0) size = std::countr_zero(newlines) + 1;
      const std::uint64_t outside = OutsideStrings(block, size);
      const std::uint64_t opens = block.EqualFolded('{');
      for (std::uint64_t bits = (opens | block.EqualFolded('}')) & outside; bits != 0; bits &= bits - 1) {
        const int bit = std::countr_zero(bits);
        const bool opening = ((opens >> bit) & 1) != 0;
        depth_ = opening ? depth_ + 1 : depth_ - 1;
        objects_ = opening ? (objects_ << 1) | (text[at + bit] == '{' ? 1 : 0) : objects_ >> 1;
        if (depth_ == 0) {
          spaced_ |= blanks & outside & ByteBlock::First(bit);
          at += bit + 1;
          return Stop::kClosed;
        }
      }
      spaced_ |= blanks & outside;
      if (newlines != 0) {
        at += size;
        return Stop::kNewline;
      }
    }
    at = text.size();
    return Stop::kOutOfText;
  }

  std::size_t depth() const { return depth_; }
  /// Whether the innermost open bracket is a brace. May be wrong after more than 64 levels.
  bool in_object() const { return (objects_ & 1) != 0; }
  bool in_string() const { return in_string_ != 0; }
  /// Whether there was white space between tokens.
  bool spaced() const { return spaced_ != 0; }

 private:
  std::uint64_t OutsideStrings(const ByteBlock& block, std::size_t size) {
    const std::uint64_t valid = ByteBlock::First(size);
    std::uint64_t escaped = escape_pending_ ? 1 : 0;
    escape_pending_ = false;
    for (std::uint64_t bits = block.Equal('\\') & valid & ~escaped; bits != 0; bits &= ~escaped) {
      const std::uint64_t backslash = bits & -bits;
      bits ^= backslash;
      escaped |= backslash << 1;
      escape_pending_ = (backslash >> (size - 1)) != 0;
    }
    // Each quote flips every bit from its own up.
    std::uint64_t inside = block.Equal('"') & valid & ~escaped;
    for (int shift = 1; shift < 64; shift *= 2) inside ^= inside << shift;
    inside ^= in_string_;
    in_string_ = 0 - (inside >> 63);
    return ~inside & valid;
  }

  std::size_t depth_;
  std::uint64_t objects_ = 0;    ///< A bit for each open bracket, the innermost lowest.
  std::uint64_t in_string_ = 0;  ///< All ones or none.
  std::uint64_t spaced_ = 0;
  bool escape_pending_ = false;
};

}  // namespace tarn::ingest
