#pragma once

#include <immintrin.h>

#include <cstdint>

#include "ingest/decode/byte_block.h"

#define TARN_WIDE gnu::target("avx2,bmi,bmi2,popcnt,pclmul")

namespace tarn::ingest {

/// ByteBlock for processors with AVX2. Only WithWidestBlock may use it.
class WideBlock {
 public:
  explicit WideBlock(const char* bytes) : halves_(reinterpret_cast<const __m256i*>(bytes)) {}

  [[TARN_WIDE]] std::uint64_t Equal(char c) const {
    const __m256i wanted = _mm256_set1_epi8(c);
    return Bits(_mm256_cmpeq_epi8(Half(0), wanted), _mm256_cmpeq_epi8(Half(1), wanted));
  }

  [[TARN_WIDE]] std::uint64_t EqualFolded(char c) const {
    const __m256i wanted = _mm256_set1_epi8(c);
    const __m256i fold = _mm256_set1_epi8(0x20);
    return Bits(_mm256_cmpeq_epi8(Half(0) | fold, wanted), _mm256_cmpeq_epi8(Half(1) | fold, wanted));
  }

  [[TARN_WIDE]] std::uint64_t AtMost(char c) const {
    const __m256i most = _mm256_set1_epi8(c);
    return Bits(_mm256_cmpeq_epi8(_mm256_min_epu8(Half(0), most), Half(0)),
                _mm256_cmpeq_epi8(_mm256_min_epu8(Half(1), most), Half(1)));
  }

  [[TARN_WIDE]] static std::uint64_t FlipFromEach(std::uint64_t bits) {
    return _mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<std::int64_t>(bits)), _mm_set1_epi8(-1), 0));
  }

 private:
  [[TARN_WIDE]] __m256i Half(int which) const { return _mm256_loadu_si256(halves_ + which); }

  [[TARN_WIDE]] static std::uint64_t Bits(__m256i low, __m256i high) {
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(low)) |
           (static_cast<std::uint64_t>(_mm256_movemask_epi8(high)) << 32U);
  }

  const __m256i* halves_;
};

/// Tests clear it, to run what an older processor would.
inline bool use_wide_blocks =
    (__builtin_cpu_init(), __builtin_cpu_supports("x86-64-v3") != 0) && __builtin_cpu_supports("pclmul") != 0;

template <typename Work>
[[TARN_WIDE, gnu::flatten]] auto WithWideBlock(const Work& work) {
  return work.template operator()<WideBlock>();
}

template <typename Work>
[[gnu::noinline]] auto WithByteBlock(const Work& work) {
  return work.template operator()<ByteBlock>();
}

/// Calls `work<Block>()`, which is compiled once for each kind of processor.
template <typename Work>
auto WithWidestBlock(const Work& work) {
  return use_wide_blocks ? WithWideBlock(work) : WithByteBlock(work);
}

}  // namespace tarn::ingest

#undef TARN_WIDE
