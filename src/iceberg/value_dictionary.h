#pragma once

#include <parquet/types.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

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
  /// The caller must stop before there are this many.
  static constexpr std::size_t kCapacity = 32768;

  std::int16_t CodeOf(const Value& value) {
    const std::uint32_t hash = Hash(value);
    for (std::uint32_t at = hash >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
      const Slot slot = slots_[at];
      if (slot.hash == hash && Same(values_[slot.code], value)) return slot.code;
      if (slot.hash == 0) return Add(value, hash, at);
    }
  }

  std::span<const Value> values() const { return values_; }
  std::size_t bytes() const { return text_bytes_ + (values_.size() * 4); }

 private:
  static constexpr bool kText = std::is_same_v<Value, parquet::ByteArray>;

  struct Slot {
    std::uint32_t hash = 0;  ///< Never 0 when taken.
    std::int16_t code = 0;
  };

  /// Seeded, so that values cannot be chosen to collide.
  std::uint32_t Hash(const Value& value) const {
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

  static bool Same(const Value& a, const Value& b) {
    if constexpr (kText) {
      if (a.len != b.len) return false;
      // Two overlapping words cover most labels and addresses without a call.
      const auto ends_agree = [&]<typename Word>(Word) {
        const std::size_t last = a.len - sizeof(Word);
        return (Difference<Word>(a.ptr, b.ptr) | Difference<Word>(a.ptr + last, b.ptr + last)) == 0;
      };
      if (a.len >= 8 && a.len <= 16) return ends_agree(std::uint64_t{});
      if (a.len >= 4 && a.len < 8) return ends_agree(std::uint32_t{});
    }
    return a == b;
  }

  [[gnu::noinline]] std::int16_t Add(Value value, std::uint32_t hash, std::uint32_t at) {
    if constexpr (kText) {
      void* copy = texts_.allocate(value.len + 1, 1);
      if (value.len > 0) std::memcpy(copy, value.ptr, value.len);
      value.ptr = static_cast<const std::uint8_t*>(copy);
      text_bytes_ += value.len;
    }
    const auto code = static_cast<std::int16_t>(values_.size());
    values_.push_back(value);
    slots_[at] = {hash, code};
    if (values_.size() * 3 > slots_.size()) Grow();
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
  std::vector<Value> values_;
  std::pmr::monotonic_buffer_resource texts_;
  std::size_t text_bytes_ = 0;
};

}  // namespace tarn::iceberg
