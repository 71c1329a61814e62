#include "detect/sigma/sieve.h"

#include <algorithm>
#include <cstring>

#include "detect/sigma/pattern.h"
#include "detect/sigma/unicode.h"

namespace tarn::detect::sigma {
namespace {

constexpr std::size_t kGramSize = 4;
constexpr std::size_t kShortestTail = 6;
constexpr std::size_t kMostLiterals = 256;
constexpr std::uint64_t kMixer = 0x9E3779B97F4A7C15;

/// The same for either case of a letter.
std::uint64_t GramAt(const char* at) {
  std::uint32_t gram = 0;
  std::memcpy(&gram, at, kGramSize);
  return gram | 0x20202020U;
}

}  // namespace

std::size_t Sieve::HashOfGram(const char* at) { return (GramAt(at) * kMixer) >> (64 - kHashBits); }

std::size_t Sieve::HashOfTail(const char* at) const {
  return (((GramAt(at) << 32) | GramAt(at + tail_size_ - kGramSize)) * kMixer) >> (64 - kHashBits);
}

std::unique_ptr<const Sieve> Sieve::For(const std::vector<std::string>& literals) {
  if (literals.size() > kMostLiterals) return nullptr;
  auto sieve = std::make_unique<Sieve>();
  std::vector<std::string_view> texts(literals.begin(), literals.end());
  for (std::string_view& text : texts) {
    if (text.starts_with(kStart)) text.remove_prefix(1);
    if (text.ends_with(kEnd)) text.remove_suffix(1);
    if (!IsAscii(text)) return nullptr;
    sieve->tail_size_ = std::min(sieve->tail_size_, text.size());
  }
  if (sieve->tail_size_ < kShortestTail) return nullptr;
  for (const std::string_view text : texts) {
    const std::string_view tail = text.substr(text.size() - sieve->tail_size_);
    sieve->tails_.set(sieve->HashOfTail(&tail.front()));
    for (std::size_t at = 0; at + kGramSize <= tail.size(); ++at) sieve->grams_.set(HashOfGram(&tail[at]));
  }
  return sieve;
}

bool Sieve::MayHave(std::string_view text) const {
  if (text.size() < tail_size_) return false;
  // Folding may turn other letters into ASCII, and change their length.
  if (!IsAscii(text)) return true;
  const std::size_t stride = tail_size_ - kGramSize + 1;
  for (std::size_t at = stride - 1; at + kGramSize <= text.size(); at += stride) {
    if (!grams_[HashOfGram(&text[at])]) continue;
    for (std::size_t start = at + 1 - stride; start <= at && start + tail_size_ <= text.size(); ++start) {
      if (tails_[HashOfTail(&text[start])]) return true;
    }
  }
  return false;
}

}  // namespace tarn::detect::sigma
