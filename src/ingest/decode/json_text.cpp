#include "ingest/decode/json_text.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace tarn::ingest {
namespace {

/// The code unit of a leading \uXXXX, or 0.
unsigned EscapedUnit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return 0;
  return std::from_chars(&text[2], &text[2] + 4, unit, 16).ptr == &text[2] + 4 ? unit : 0;
}

/// The length of the escape that `text` starts with, or 0 for a lone surrogate.
std::size_t SoundEscapeSize(std::string_view text) {
  const unsigned half = EscapedUnit(text) & 0xfc00;
  if (half == 0xd800) return (EscapedUnit(text.substr(6)) & 0xfc00) == 0xdc00 ? 12 : 0;
  if (half == 0xdc00) return 0;
  return text.starts_with("\\\\") ? 2 : 1;
}

}  // namespace

void AppendJsonString(std::string_view text, std::string& out) {
  out += '"';
  while (!text.empty()) {
    const auto* special = std::ranges::find_if(
        text, [](char c) { return c == '"' || c == '\\' || static_cast<unsigned char>(c) < 0x20; });
    out.append(text.begin(), special);
    if (special == text.end()) break;
    out +=
        *special < 0x20 ? fmt::format("\\u{:04x}", static_cast<int>(*special)) : std::string{'\\', *special};
    text = {special + 1, text.end()};
  }
  out += '"';
}

bool IsJsonNumber(std::string_view text) {
  std::size_t at = 0;
  const auto take = [&](char c) {
    const bool found = at < text.size() && text[at] == c;
    at += found ? 1 : 0;
    return found;
  };
  const auto digits = [&] {
    const std::size_t start = at;
    while (at < text.size() && text[at] >= '0' && text[at] <= '9') ++at;
    return at > start;
  };
  take('-');
  if (!take('0') && !digits()) return false;
  if (take('.') && !digits()) return false;
  if (take('e') || take('E')) {
    if (!take('+')) take('-');
    if (!digits()) return false;
  }
  return at == text.size();
}

std::string RepairText(std::string_view text, bool json) {
  std::string repaired;
  while (!text.empty()) {
    const bool escape = json && text.front() == '\\';
    const std::size_t size = escape ? SoundEscapeSize(text)
                                    : std::max(1, std::countl_one(static_cast<unsigned char>(text.front())));
    const bool sound = size != 0 && size <= text.size() && simdjson::validate_utf8(text.substr(0, size));
    repaired += sound ? text.substr(0, size) : "\xef\xbf\xbd";
    const std::size_t unsound_size = escape ? 6 : 1;
    text.remove_prefix(sound ? size : unsound_size);
  }
  return repaired;
}

std::string ToJsonString(std::string_view text) {
  std::string json;
  AppendJsonString(RepairText(text, false), json);
  return json;
}

}  // namespace tarn::ingest
