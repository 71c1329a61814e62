#include "index/words.h"

#include "base/text.h"

namespace tarn::index {

bool HasPhrase(std::string_view text, std::string_view phrase) {
  if (phrase.empty()) return false;
  const std::string whole = ToLower(text);
  const std::string part = ToLower(phrase);
  const auto cuts_word = [&](std::size_t at) {
    return at > 0 && at < whole.size() && IsWordByte(whole[at - 1]) && IsWordByte(whole[at]);
  };
  for (std::size_t at = whole.find(part); at != std::string::npos; at = whole.find(part, at + 1)) {
    if (!cuts_word(at) && !cuts_word(at + part.size())) return true;
  }
  return false;
}

}  // namespace tarn::index
