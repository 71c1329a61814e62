#pragma once

#include <cstddef>
#include <string_view>

// What a word is, for the word index and for every search that it serves.
namespace tarn::index {

/// A word is a longest run of ASCII letters, digits and characters beyond ASCII. Words are compared without
/// regard to the case of ASCII letters.
constexpr bool IsWordByte(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x80 || (byte >= '0' && byte <= '9') || ((byte | 0x20U) >= 'a' && (byte | 0x20U) <= 'z');
}

template <typename Visit>
void ForEachWord(std::string_view text, const Visit& visit) {
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    for (end = start; end < text.size() && IsWordByte(text[end]);) ++end;
    if (end > start) visit(text.substr(start, end - start));
  }
}

}  // namespace tarn::index
