#pragma once

#include <emmintrin.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tarn::ingest {

/// Every buffer of log bytes has this many readable bytes past its end, for ByteBlock and for simdjson.
inline constexpr std::size_t kPadding = 64;

/// 64 bytes, searched at once: bit N of an answer stands for byte N. SSE2 is in every x86-64.
class ByteBlock {
 public:
  static constexpr std::size_t kSize = 64;

  explicit ByteBlock(const char* bytes) {
    for (int i = 0; i < 4; ++i) lanes_[i] = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes) + i);
  }

  /// The bits of the first `count` bytes.
  static std::uint64_t First(std::size_t count) { return count >= kSize ? ~0ULL : (1ULL << count) - 1; }

  std::uint64_t Equal(char c) const {
    return Where([&](__m128i lane) { return _mm_cmpeq_epi8(lane, _mm_set1_epi8(c)); });
  }

  /// Bytes that equal `c` once bit 5 is set: '{' also finds '[', and '}' finds ']'.
  std::uint64_t EqualFolded(char c) const {
    return Where([&](__m128i lane) {
      return _mm_cmpeq_epi8(_mm_or_si128(lane, _mm_set1_epi8(0x20)), _mm_set1_epi8(c));
    });
  }

  std::uint64_t AtMost(char c) const {
    return Where([&](__m128i lane) { return _mm_cmpeq_epi8(_mm_min_epu8(lane, _mm_set1_epi8(c)), lane); });
  }

  /// Each set bit flips itself and all above it, as a quote does what is inside a string.
  static std::uint64_t FlipFromEach(std::uint64_t bits) {
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
  }

 private:
  template <typename Test>
  std::uint64_t Where(Test test) const {
    std::uint64_t bits = 0;
    for (int i = 0; i < 4; ++i)
      bits |= static_cast<std::uint64_t>(_mm_movemask_epi8(test(lanes_[i]))) << (16 * i);
    return bits;
  }

  __m128i lanes_[4];  // NOLINT(modernize-avoid-c-arrays): std::array would drop the vector attribute
};

/// Equality of padded texts, without a call for the short ones that most fields are.
inline bool SameText(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  if (a.empty() || a.size() > 16) return a == b;
  const auto load = [](std::string_view text) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data()));
  };
  const auto differing = static_cast<unsigned>(~_mm_movemask_epi8(_mm_cmpeq_epi8(load(a), load(b))));
  return (differing & ((1U << a.size()) - 1)) == 0;
}

}  // namespace tarn::ingest
