#include "policy/names.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace tarn::policy {

bool IsName(const std::string& text) {
  using nlohmann::json;
  constexpr std::size_t kLongest = 255;
  if (text.empty() || text.size() > kLongest ||
      std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }))
    return false;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::ignore)) == text;
}

}  // namespace tarn::policy
