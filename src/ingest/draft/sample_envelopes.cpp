#include "ingest/draft/sample_envelopes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ingest/decode/line_text.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kMostKeys = 4;
constexpr std::size_t kDeepest = 3;
constexpr std::string_view kBlanks = " \t\r\n";

}  // namespace

std::vector<RecordList> FindRecordLists(std::string_view json) {
  std::vector<RecordList> found;
  std::vector<std::string_view> path;
  std::string_view last_string;
  std::size_t lists = 0;
  std::size_t at = json.find_first_not_of(kBlanks);
  if (at == std::string_view::npos || json[at] != '{') return found;
  for (++at; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '"') {
      const std::size_t end = std::min(FindUnescaped(json, '"', at + 1), json.size());
      last_string = json.substr(at + 1, end - at - 1);
      at = end;
    } else if (c == '[' && lists++ == 0) {
      const std::size_t next = json.find_first_not_of(kBlanks, at + 1);
      if (next != std::string_view::npos && json[next] == '{' && path.size() < kDeepest &&
          !last_string.empty())
        found.push_back({fmt::format("{}{}{}", fmt::join(path, "."), path.empty() ? "" : ".", last_string),
                         json.substr(at)});
    } else if (c == ']' && lists > 0) {
      if (--lists > 0 || found.empty() || found.back().json.end() != json.end()) continue;
      found.back().json.remove_suffix(json.size() - at - 1);
      if (found.size() == kMostKeys) break;
    } else if (c == '{' && lists == 0) {
      path.push_back(last_string);
    } else if (c == '}' && lists == 0) {
      if (path.empty()) break;
      path.pop_back();
    }
  }
  return found;
}

}  // namespace tarn::ingest
