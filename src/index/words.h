#pragma once

#include <string>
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

/// Whether `text` has `phrase`, but for the case of ASCII letters, at a place where that cuts no word in two.
/// Such a text has every word of the phrase, so Probe::Op::kHasWords keeps its file. No text has an empty
/// one.
bool HasPhrase(std::string_view text, std::string_view phrase);

}  // namespace tarn::index
