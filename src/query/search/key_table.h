#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace tarn::query::search {

/// A multimap that is filled once, for when nearly every look-up misses: a miss costs one hash and one bit
/// that is likely cached.
template <typename Key>
class KeyTable {
 public:
  void Add(Key key, std::uint32_t value) { entries_.push_back({key, value}); }

  /// Call it after the last Add().
  void Seal() {
    const std::size_t buckets = std::bit_ceil(entries_.size() + 1);
    shift_ = 64 - std::countr_zero(buckets * kBitsInBucket);
    present_.resize(buckets);
    starts_.resize(buckets + 1);
    for (const Entry& entry : entries_) {
      const std::size_t place = PlaceOf(entry.key);
      present_[place / kBitsInBucket] |= 1U << (place % kBitsInBucket);
      ++starts_[place / kBitsInBucket];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<Entry> by_bucket(entries_.size());
    for (const Entry& entry : entries_) by_bucket[--starts_[PlaceOf(entry.key) / kBitsInBucket]] = entry;
    entries_ = std::move(by_bucket);
  }

  bool empty() const { return entries_.empty(); }

  template <typename Visit>
  void Find(Key key, const Visit& visit) const {
    const std::size_t place = PlaceOf(key);
    const std::size_t bucket = place / kBitsInBucket;
    if ((present_[bucket] >> (place % kBitsInBucket) & 1U) == 0) return;
    for (std::uint32_t at = starts_[bucket]; at < starts_[bucket + 1]; ++at) {
      if (entries_[at].key == key) visit(entries_[at].value);
    }
  }

 private:
  static constexpr std::size_t kBitsInBucket = 32;

  struct Entry {
    Key key{};
    std::uint32_t value = 0;
  };

  std::size_t PlaceOf(Key key) const {
    // The standard hash of a number is the number.
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return (std::hash<Key>()(key) * kGoldenRatio) >> shift_;
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> present_;
  int shift_ = 0;
};

}  // namespace tarn::query::search
