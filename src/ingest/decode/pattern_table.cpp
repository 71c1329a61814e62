#include "ingest/decode/pattern_table.h"

#include <algorithm>

namespace tarn::ingest {

PatternTable::PatternTable(const std::vector<std::string>& patterns) {
  std::size_t size = 0;
  for (const std::string& pattern : patterns) size += pattern.size();
  texts_ = PaddedBuffer(size);
  char* next = texts_.data();
  int index = 0;
  for (const std::string& pattern : patterns) {
    const std::string_view text(next, pattern.copy(next, pattern.size()));
    next += text.size();
    if (text == "*") {
      anything_ = index;
    } else if (text.ends_with('*')) {
      prefixes_[static_cast<std::uint8_t>(text.front()) % kBuckets].push_back(
          {text.substr(0, text.size() - 1), index});
    } else {
      taken_hashes_.set(Hash(text) % taken_hashes_.size());
      exact_[Hash(text) % kBuckets].push_back({text, index});
    }
    ++index;
  }
  for (auto& bucket : prefixes_) {
    std::ranges::stable_sort(bucket, std::greater(), [](const Entry& entry) { return entry.text.size(); });
  }
}

}  // namespace tarn::ingest
