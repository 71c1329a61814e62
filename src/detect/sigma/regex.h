#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class FilteredRE2;
}

namespace tarn::detect::sigma {

/// A regular expression that is sought anywhere in a text, in linear time. Thread-safe.
class Regex {
 public:
  /// `pcre` is as a rule has it, and `flags` are some of "ims". Throws kInvalidConfig.
  Regex(std::string_view pcre, std::string_view flags);

  /// `text` must be valid UTF-8.
  bool FoundIn(std::string_view text) const;
  /// Each text that it is found in has one of these, once its case is folded. Empty if none can be told.
  const std::vector<std::string>& clues() const { return clues_; }
  /// About how many bytes it takes.
  std::size_t size() const;

 private:
  std::shared_ptr<const re2::FilteredRE2> compiled_;
  std::vector<std::string> clues_;
};

}  // namespace tarn::detect::sigma
