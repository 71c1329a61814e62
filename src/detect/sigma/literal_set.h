#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace tarn::detect::sigma {

/// Finds which of many literals stand in a text, in time linear in the text: an Aho-Corasick automaton whose
/// table of moves is filled as texts need them, so that it is quick to build and stays in the processor's
/// cache. For one thread at a time.
class LiteralSet {
 public:
  /// None may be empty. Of equal ones, one is found.
  explicit LiteralSet(const std::vector<std::string>& literals);

  /// Replaces `found` with the place of each literal that stands in `text`, once and in any order.
  void Find(std::string_view text, std::vector<std::uint32_t>& found);

 private:
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

  /// A prefix of some literal. The first is the empty one, and the children of each follow one another.
  struct Prefix {
    std::uint32_t first_child = 0;
    /// Its longest proper suffix that is a prefix too.
    std::uint32_t suffix = 0;
    /// The longest literal that it ends with.
    std::uint32_t literal = kNone;
    std::uint32_t length = 0;
    /// Its row in the table of moves, or 0.
    std::uint16_t row = 0;
    unsigned char last_byte = 0;
  };

  struct Literal {
    /// The longest other literal that it ends with.
    std::uint32_t shorter = kNone;
    bool found = false;
  };

  struct Row {
    std::uint32_t prefix = 0;
    std::uint32_t literal = kNone;
    std::uint32_t length = 0;
  };

  /// Twice a row, plus one if some literal ends there. 0 is a move that is not worked out yet.
  using Move = std::uint16_t;

  void Grow(const std::vector<std::string>& literals);
  std::uint32_t Next(std::uint32_t prefix, unsigned char byte) const;
  std::size_t FindInBlock(std::size_t row, std::string_view block, std::vector<std::uint32_t>& found);
  Move Learn(std::size_t row, unsigned char byte);
  std::uint16_t RowOf(std::uint32_t prefix);
  void ClearMoves();

  /// And one more, which only ends the children of the last.
  std::vector<Prefix> prefixes_;
  std::vector<Literal> literals_;
  /// Each byte's column in the table. Those that no literal has share the first.
  std::array<std::uint16_t, 256> columns_{};
  std::size_t row_size_ = 1;
  std::vector<Row> rows_;
  std::vector<Move> moves_;
};

}  // namespace tarn::detect::sigma
