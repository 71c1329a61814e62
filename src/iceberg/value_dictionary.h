#pragma once

#include <parquet/types.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <span>
#include <type_traits>
#include <vector>

#include "base/uuid.h"

namespace tarn::iceberg {

/// Numbers distinct values in the order in which they come. `Value` is an integer or parquet::ByteArray.
template <typename Value>
class ValueDictionary {
 public:
  static constexpr std::size_t kMostAtOnce = 512;

  /// How many more values are sure to get a code.
  std::size_t room() const { return kCapacity - values_.size(); }

  /// Takes at most room() and kMostAtOnce values.
  void Code(std::span<const Value> values, std::uint16_t* codes) {
    if constexpr (!kText) {
      for (const Value value : values) *codes++ = CodeOfNumber(value);
    } else if (slots_.size() <= kCachedSlots) {
      for (const Value& value : values) *codes++ = Find(value, Hash(value));
    } else {
      std::array<std::uint32_t, kMostAtOnce> hashes;
      for (std::size_t index = 0; index < values.size(); ++index) {
        hashes[index] = Hash(values[index]);
        __builtin_prefetch(&slots_[hashes[index] >> shift_]);
      }
      // Slot, value and text lie apart, and this loop has no branch that keeps the three waits from
      // overlapping.
      for (std::size_t index = 0; index < values.size(); ++index)
        __builtin_prefetch(values_[slots_[hashes[index] >> shift_].code].ptr);
      for (std::size_t index = 0; index < values.size(); ++index)
        codes[index] = Find(values[index], hashes[index]);
    }
  }

  std::span<const Value> values() const { return values_; }
  std::size_t bytes() const { return text_bytes_ + (values_.size() * 4); }

 private:
  static constexpr bool kText = std::is_same_v<Value, parquet::ByteArray>;
  static constexpr std::size_t kCapacity = 65535;
  /// So many stay in the processor's cache.
  static constexpr std::size_t kCachedSlots = 4096;
  static constexpr std::size_t kSmallNumbers = 65536;

  struct Slot {
    std::uint32_t hash = 0;  ///< Never 0 when taken.
    std::uint16_t code = 0;
  };

  /// Ports, ids and most counts need no hashing.
  std::uint16_t CodeOfNumber(Value value) {
    const auto number = static_cast<std::uint64_t>(value);
    if (number >= kSmallNumbers) return Find(value, Hash(value));
    if (number >= by_number_.size()) [[unlikely]]
      by_number_.resize(std::bit_ceil(number + 1));
    if (by_number_[number] == 0) {
      values_.push_back(value);
      by_number_[number] = static_cast<std::uint16_t>(values_.size());
    }
    return by_number_[number] - 1;
  }

  [[gnu::always_inline]] std::uint16_t Find(const Value& value, std::uint32_t hash) {
    for (std::uint32_t at = hash >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
      const Slot slot = slots_[at];
      if (slot.hash == hash && Same(values_[slot.code], value)) return slot.code;
      if (slot.hash == 0) return Add(value, hash, at);
    }
  }

  /// Seeded, so that values cannot be chosen to collide.
  [[gnu::always_inline]] std::uint32_t Hash(const Value& value) const {
    if constexpr (kText) {
      // The seeded long form derives a new secret on every call.
      const std::uint64_t hash = value.len <= 240 ? XXH3_64bits_withSeed(value.ptr, value.len, seed_)
                                                  : XXH3_64bits(value.ptr, value.len) * seed_;
      return (hash >> 32) | 1;
    } else {
      const std::uint64_t mixed = static_cast<std::uint64_t>(value) * seed_;
      return (((mixed ^ (mixed >> 32)) * 0x9e3779b97f4a7c15) >> 32) | 1;
    }
  }

  template <typename Word>
  static Word Difference(const std::uint8_t* a, const std::uint8_t* b) {
    Word x;
    Word y;
    std::memcpy(&x, a, sizeof x);
    std::memcpy(&y, b, sizeof y);
    return x ^ y;
  }

  [[gnu::always_inline]] static bool Same(const Value& a, const Value& b) {
    if constexpr (kText) {
      if (a.len != b.len) return false;
      // Two overlapping words cover most labels and addresses without a call.
      const auto ends_agree = [&]<typename Word>(Word) {
        const std::size_t last = a.len - sizeof(Word);
        return (Difference<Word>(a.ptr, b.ptr) | Difference<Word>(a.ptr + last, b.ptr + last)) == 0;
      };
      if (a.len >= 8 && a.len <= 16) return ends_agree(std::uint64_t{});
      if (a.len >= 4 && a.len < 8) return ends_agree(std::uint32_t{});
      if (a.len >= 2 && a.len < 4) return ends_agree(std::uint16_t{});
    }
    return a == b;
  }

  [[gnu::noinline]] std::uint16_t Add(Value value, std::uint32_t hash, std::uint32_t at) {
    if constexpr (kText) {
      void* copy = texts_.allocate(value.len + 1, 1);
      if (value.len > 0) std::memcpy(copy, value.ptr, value.len);
      value.ptr = static_cast<const std::uint8_t*>(copy);
      text_bytes_ += value.len;
    }
    const auto code = static_cast<std::uint16_t>(values_.size());
    values_.push_back(value);
    slots_[at] = {hash, code};
    // A small table is kept sparse, since each collision is a branch that the processor cannot foresee.
    if (++taken_ * (slots_.size() < kCachedSlots ? 16 : 3) > slots_.size()) Grow();
    return code;
  }

  void Grow() {
    std::vector<Slot> larger(slots_.size() * 4);
    shift_ -= 2;
    for (const Slot slot : slots_) {
      if (slot.hash == 0) continue;
      std::size_t at = slot.hash >> shift_;
      while (larger[at].hash != 0) at = (at + 1) & (larger.size() - 1);
      larger[at] = slot;
    }
    slots_ = std::move(larger);
  }

  static std::uint64_t Seed() {
    static const std::uint64_t seed = static_cast<std::uint64_t>(NewRandomId()) | 1;
    return seed;
  }

  std::uint64_t seed_ = Seed();
  std::vector<Slot> slots_ = std::vector<Slot>(64);
  int shift_ = 32 - 6;
  std::size_t taken_ = 0;
  /// One more than each small number's code, or 0.
  std::vector<std::uint16_t> by_number_;
  std::vector<Value> values_;
  std::pmr::monotonic_buffer_resource texts_;
  std::size_t text_bytes_ = 0;
};

}  // namespace tarn::iceberg
