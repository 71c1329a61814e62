#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tarn::iceberg {

/// A column chunk's levels or dictionary codes. While all are the same, they take no room and no time.
class SmallNumbers {
 public:
  void Append(std::span<const std::uint16_t> more);
  void AppendCopies(std::uint16_t number, std::size_t count);

  std::size_t size() const { return size_; }
  std::size_t EstimatedSize(int bits) const { return all_.size() * bits / 8; }
  const std::uint16_t* Spell();

  /// Appends Parquet's mix of runs and packed groups. Each number must fit in `bits`, from 1 to 16.
  void Encode(int bits, std::string& page) const;

 private:
  std::size_t size_ = 0;
  std::uint16_t first_ = 0;
  std::vector<std::uint16_t> all_;  ///< Empty while all are `first_`.
};

}  // namespace tarn::iceberg
