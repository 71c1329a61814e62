#pragma once

#include <cstdint>
#include <string_view>

namespace tarn::ingest {

/// Follows JSON's brackets and strings, 64 bytes at a time, to find where a value ends.
class JsonNesting {
 public:
  enum class Stop : std::uint8_t { kClosed, kNewline, kOutOfText };

  explicit JsonNesting(std::size_t depth) : depth_(depth) {}

  /// Moves `at` past the bracket that closes the value, past the next newline, or to the end of the padded
  /// `text`, whichever comes first.
  Stop Advance(std::string_view text, std::size_t& at);

  std::size_t depth() const { return depth_; }
  /// Whether the innermost open bracket is a brace. May be wrong after more than 64 levels.
  bool in_object() const { return (objects_ & 1) != 0; }
  bool in_string() const { return in_string_ != 0; }
  /// Whether there was white space between tokens.
  bool spaced() const { return spaced_ != 0; }

 private:
  template <typename Block>
  Stop AdvanceBy(std::string_view text, std::size_t& at);
  template <typename Block>
  std::uint64_t OutsideStrings(const Block& block, std::size_t size);

  std::size_t depth_;
  std::uint64_t objects_ = 0;    ///< A bit for each open bracket, the innermost lowest.
  std::uint64_t in_string_ = 0;  ///< All ones or none.
  std::uint64_t spaced_ = 0;
  bool escape_pending_ = false;
};

}  // namespace tarn::ingest
