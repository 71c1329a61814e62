#pragma once

#include <bitset>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tarn::detect::sigma {

/// Tells, several times faster than a search and before any case is folded, that a text has none of a few
/// long literals. Keywords need that, since they are sought in every value of every event.
///
/// It keeps the last bytes of each literal, its tail. A text with a tail in it has four bytes of the tail at
/// one of every few positions, so only those are looked at.
class Sieve {
 public:
  /// Null if the literals, which are folded and may have marks at their ends, are too many, too short or
  /// not ASCII.
  static std::unique_ptr<const Sieve> For(const std::vector<std::string>& literals);

  /// False only if none of the literals stands in the text, in any letter case.
  bool MayHave(std::string_view text) const;

 private:
  static constexpr int kHashBits = 15;

  static std::size_t HashOfGram(const char* at);
  std::size_t HashOfTail(const char* at) const;

  std::size_t tail_size_ = 8;
  std::bitset<1U << kHashBits> grams_;
  std::bitset<1U << kHashBits> tails_;
};

}  // namespace tarn::detect::sigma
