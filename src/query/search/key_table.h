#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tarn::query::search {

/// A multimap for when nearly every look-up misses: a miss costs one hash and one bit that is likely cached.
/// It must not outlive its keys.
class KeyTable {
 public:
  void Add(std::string_view key, std::uint32_t value) { values_.emplace(key, value); }

  /// Call it after the last Add().
  void Seal() {
    constexpr std::size_t kBitsForEachKey = 32;
    present_.resize(std::bit_ceil(values_.size() + 1) * kBitsForEachKey);
    for (const auto& [key, value] : values_) present_[PlaceOf(key)] = true;
  }

  bool empty() const { return values_.empty(); }

  template <typename Visit>
  void Find(std::string_view key, const Visit& visit) const {
    if (empty() || !present_[PlaceOf(key)]) return;
    const auto [first, last] = values_.equal_range(key);
    for (auto each = first; each != last; ++each) visit(each->second);
  }

 private:
  std::size_t PlaceOf(std::string_view key) const {
    return values_.hash_function()(key) & (present_.size() - 1);
  }

  std::unordered_multimap<std::string_view, std::uint32_t> values_;
  std::vector<bool> present_;
};

}  // namespace tarn::query::search
