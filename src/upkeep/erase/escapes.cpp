#include "upkeep/erase/escapes.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

namespace tarn::upkeep {
namespace {

bool AppendHex(std::string_view digits, std::string& out) {
  unsigned char byte = 0;
  if (digits.size() != 2 || std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end())
    return false;
  out += static_cast<char>(byte);
  return true;
}

/// Returns the length of the escape that `text` starts with, or 0.
std::size_t AppendEscaped(std::string_view text, std::string& out) {
  if (text.size() < 2) return 0;
  if (text[0] == '%') return AppendHex(text.substr(1, 2), out) ? 3 : 0;
  if (text.starts_with("''") || text.starts_with(R"("")")) {
    out += text[0];
    return 2;
  }
  if (text[0] != '\\') return 0;
  if (text[1] == 'x') return AppendHex(text.substr(2, 2), out) ? 4 : 0;
  if (text[1] == '"' || text[1] == '\\' || text[1] == '/') {
    out += text[1];
    return 2;
  }
  if (std::string_view("bfnrtu").find(text[1]) == std::string_view::npos) return 0;
  // Such as \n, \u00e9, and a surrogate pair.
  for (const std::size_t length : {2, 6, 12}) {
    const auto decoded =
        nlohmann::json::parse('"' + std::string(text.substr(0, length)) + '"', nullptr, false);
    if (!decoded.is_string()) continue;
    out += decoded.get_ref<const std::string&>();
    return length;
  }
  return 0;
}

}  // namespace

std::string Unescape(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::size_t length = AppendEscaped(text, plain);
    if (length == 0) plain += text[0];
    text.remove_prefix(std::clamp<std::size_t>(length, 1, text.size()));
  }
  return plain;
}

}  // namespace tarn::upkeep
