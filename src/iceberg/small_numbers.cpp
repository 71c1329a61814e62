#include "iceberg/small_numbers.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace tarn::iceberg {
namespace {

constexpr std::size_t kGroup = 8;
/// As many as a header of one byte can count. No other writer has more, so no reader is tested with more.
constexpr std::size_t kMostGroups = 63;
/// A run must stand for this many bits to be worth its own header, and that of the groups after it.
constexpr std::size_t kLeastRunBits = 64;

void PutRun(std::uint16_t number, std::size_t count, int bits, std::string& page) {
  std::size_t header = count << 1U;
  for (; header >= 0x80; header >>= 7U) page += static_cast<char>(header | 0x80U);
  page += static_cast<char>(header);
  page += static_cast<char>(number);
  if (bits > 8) page += static_cast<char>(number >> 8U);
}

/// Writes 16 bytes, of which `bits` count.
void Pack(const std::uint16_t* group, int bits, char* out) {
  const auto half = [bits](const std::uint16_t* four) {
    return four[0] | (std::uint64_t{four[1]} << bits) | (std::uint64_t{four[2]} << (2 * bits)) |
           (std::uint64_t{four[3]} << (3 * bits));
  };
  const std::uint64_t second = half(group + 4);
  const std::uint64_t low = half(group) | (second << (2 * bits) << (2 * bits));
  const std::uint64_t high = second >> (64 - (4 * bits));
  std::memcpy(out, &low, sizeof low);
  std::memcpy(out + sizeof low, &high, sizeof high);
}

/// Zeros fill the last group, so only the last numbers of a page may fall short of one.
void PutGroups(std::span<const std::uint16_t> numbers, int bits, std::string& page) {
  if (numbers.empty()) return;
  std::array<char, (kMostGroups + 1) * 16> bytes;
  std::size_t groups = 0;
  for (; numbers.size() >= kGroup; numbers = numbers.subspan(kGroup))
    Pack(numbers.data(), bits, &bytes[groups++ * bits]);
  if (!numbers.empty()) {
    std::array<std::uint16_t, kGroup> last{};
    std::ranges::copy(numbers, last.begin());
    Pack(last.data(), bits, &bytes[groups++ * bits]);
  }
  page += static_cast<char>((groups << 1U) | 1U);
  page.append(bytes.data(), groups * bits);
}

/// How many numbers are the first, or 0 if not even four are.
std::size_t RunAt(std::span<const std::uint16_t> numbers) {
  const std::uint64_t four = numbers[0] * 0x0001000100010001ULL;
  std::size_t count = 0;
  while (count + 4 <= numbers.size() && std::memcmp(&numbers[count], &four, sizeof four) == 0) count += 4;
  while (count > 0 && count < numbers.size() && numbers[count] == numbers[0]) ++count;
  return count;
}

}  // namespace

void SmallNumbers::Append(std::span<const std::uint16_t> more) {
  if (more.empty()) return;
  if (all_.empty() && std::equal(more.begin() + 1, more.end(), more.begin()))
    return AppendCopies(more[0], more.size());
  Spell();
  all_.insert(all_.end(), more.begin(), more.end());
  size_ = all_.size();
}

void SmallNumbers::AppendCopies(std::uint16_t number, std::size_t count) {
  if (size_ == 0) first_ = number;
  if (!all_.empty() || number != first_) {
    Spell();
    all_.resize(size_ + count, number);
  }
  size_ += count;
}

const std::uint16_t* SmallNumbers::Spell() {
  all_.resize(size_, first_);
  return all_.data();
}

void SmallNumbers::Encode(int bits, std::string& page) const {
  if (all_.empty()) return PutRun(first_, size_, bits, page);
  const std::span all(all_);
  std::size_t done = 0;
  for (std::size_t at = 0; at < all.size();) {
    const std::size_t run = RunAt(all.subspan(at));
    const bool worthy = run * bits >= kLeastRunBits;
    if (worthy || at - done == kMostGroups * kGroup) {
      PutGroups(all.subspan(done, at - done), bits, page);
      if (worthy) PutRun(all[at], run, bits, page);
      done = at += worthy ? run : 0;
    } else {
      at += kGroup;
    }
  }
  PutGroups(all.subspan(done), bits, page);
}

}  // namespace tarn::iceberg
