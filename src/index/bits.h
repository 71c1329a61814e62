#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

// Streams of bits, the lowest of each byte first.
namespace tarn::index {

static_assert(std::endian::native == std::endian::little);

/// A Rice code spells a number's high part in unary. One this large is spelt with its width instead.
inline constexpr int kRiceEscape = 16;
inline constexpr int kWidthBits = 6;
inline constexpr int kMostBitsAtOnce = 56;

constexpr std::uint64_t LowBits(std::uint64_t number, int count) {
  return number & ((std::uint64_t{1} << count) - 1);
}

[[noreturn]] inline void ThrowMalformed() { throw Error(ErrorCode::kCorrupt, "its contents are malformed"); }

class BitWriter {
 public:
  /// `number` must fit in `count` bits, which are at most kMostBitsAtOnce.
  [[gnu::always_inline]] void Put(std::uint64_t number, int count) {
    if (size_ + sizeof word_ > room_.size()) [[unlikely]]
      room_ = Grow(*bytes_);
    word_ |= number << used_;
    used_ += count;
    std::memcpy(&room_[size_], &word_, sizeof word_);
    size_ += used_ / 8;
    word_ >>= used_ / 8 * 8;
    used_ %= 8;
  }

  [[gnu::always_inline]] void PutRice(std::uint64_t number, int low_bits) {
    const std::uint64_t high = number >> low_bits;
    if (high < kRiceEscape) {
      const int unary = static_cast<int>(high) + 1;
      if (unary + low_bits <= kMostBitsAtOnce)
        return Put(((LowBits(number, low_bits) * 2) + 1) << high, unary + low_bits);
      Put(std::uint64_t{1} << high, unary);
      return Put(LowBits(number, low_bits), low_bits);
    }
    const int width = std::bit_width(number);
    Put(static_cast<std::uint64_t>(width) << kRiceEscape, kRiceEscape + kWidthBits);
    Put(number, width);
  }

  std::string Finish() && {
    bytes_->resize(size_ + (used_ > 0 ? 1 : 0));
    bytes_->shrink_to_fit();
    return std::move(*bytes_);
  }

 private:
  [[gnu::noinline]] static std::span<char> Grow(std::string& bytes) {
    bytes.resize((2 * bytes.size()) + 64);
    return bytes;
  }

  /// Kept apart, so that the rest can stay in registers.
  std::unique_ptr<std::string> bytes_ = std::make_unique<std::string>();
  std::span<char> room_;
  std::size_t size_ = 0;
  std::uint64_t word_ = 0;
  int used_ = 0;
};

/// Throws kCorrupt rather than read far past the end.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  std::uint64_t Take(int count) {
    const std::uint64_t number = LowBits(Peek(), count);
    position_ += count;
    return number;
  }

  int TakeWidth() {
    const auto width = static_cast<int>(Take(kWidthBits));
    if (width > kMostBitsAtOnce) ThrowMalformed();
    return width;
  }

  std::uint64_t TakeRice(int low_bits) {
    const int high = std::countr_zero(Peek());
    if (high >= kRiceEscape) {
      position_ += kRiceEscape;
      return Take(TakeWidth());
    }
    position_ += high + 1;
    return (static_cast<std::uint64_t>(high) << low_bits) | Take(low_bits);
  }

  bool AtEnd() const { return (position_ + 7) / 8 == bytes_.size(); }

 private:
  std::uint64_t Peek() const {
    const std::size_t at = position_ / 8;
    std::uint64_t word = 0;
    if (at + sizeof word <= bytes_.size()) {
      std::memcpy(&word, bytes_.data() + at, sizeof word);
    } else if (at <= bytes_.size()) {
      bytes_.copy(reinterpret_cast<char*>(&word), sizeof word, at);
    } else {
      ThrowMalformed();
    }
    return word >> (position_ % 8);
  }

  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace tarn::index
