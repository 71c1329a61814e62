#include <fmt/format.h>

#include <array>
#include <cctype>
#include <charconv>
#include <optional>
#include <ranges>

#include "query/athena/native.h"

namespace tarn::query::athena {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

/// Cut as RFC 3986 does, which takes any text: a hostile request must not hide by being malformed.
struct Url {
  std::string_view protocol;
  std::string_view host;
  std::string_view port;
  std::string_view path;
  std::string_view query;
  std::string_view fragment;
};

/// Takes what follows the separator at `at` off `text`.
std::string_view CutAfter(std::string_view& text, std::size_t at) {
  if (at == kNone) return {};
  const std::string_view tail = text.substr(at + 1);
  text = text.substr(0, at);
  return tail;
}

Url Cut(std::string_view text) {
  Url url;
  url.fragment = CutAfter(text, text.find('#'));
  url.query = CutAfter(text, text.find('?'));
  if (const std::size_t colon = text.find_first_of(":/"); colon != kNone && text[colon] == ':') {
    url.protocol = text.substr(0, colon);
    text.remove_prefix(colon + 1);
    if (!text.starts_with('/')) return url;
  }
  if (text.starts_with("//")) {
    url.host = text.substr(2, text.find('/', 2) - 2);
    text.remove_prefix(2 + url.host.size());
    url.host.remove_prefix(url.host.rfind('@') + 1);
    if (!url.host.ends_with(']')) url.port = CutAfter(url.host, url.host.rfind(':'));
  }
  url.path = text;
  return url;
}

/// A % that starts no escape stays.
std::string Decode(std::string_view text, char plus) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::uint8_t byte = 0;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 1] + 2, byte, 16).ptr == &text[i + 1] + 2) {
      bytes += static_cast<char>(byte);
      i += 2;
    } else {
      bytes += text[i] == '+' ? plus : text[i];
    }
  }
  return ToUtf8(bytes);
}

Result Encode(Arguments in) {
  std::string text;
  for (const char c : in[0].text) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("-_.*").find(c) != kNone) {
      text += c;
    } else {
      text += c == ' ' ? "+" : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return text;
}

template <std::string_view Url::* Piece>
Result AsWritten(Arguments in) {
  return std::string(Cut(in[0].text).*Piece);
}

template <std::string_view Url::* Piece>
Result Decoded(Arguments in) {
  return Decode(Cut(in[0].text).*Piece, '+');
}

Result Port(Arguments in) {
  const std::string_view digits = Cut(in[0].text).port;
  std::uint32_t port = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), port);
  return failure == std::errc() && end == digits.end() ? Result(std::int64_t{port}) : Result();
}

Result Parameter(Arguments in) {
  for (const auto pair : std::views::split(Cut(in[0].text).query, '&')) {
    std::string_view name(pair.begin(), pair.end());
    const std::string_view value = CutAfter(name, name.find('='));
    if (name == in[1].text) return Decode(value, ' ');
  }
  return {};
}

constexpr auto kNatives = std::to_array<Native>({
    {"url_decode", "varchar varchar", [](Arguments in) -> Result { return Decode(in[0].text, ' '); }},
    {"url_encode", "varchar varchar", Encode},
    {"url_extract_fragment", "varchar varchar", Decoded<&Url::fragment>},
    {"url_extract_host", "varchar varchar", AsWritten<&Url::host>},
    {"url_extract_parameter", "varchar varchar varchar", Parameter},
    {"url_extract_path", "varchar varchar", Decoded<&Url::path>},
    {"url_extract_port", "varchar bigint", Port},
    {"url_extract_protocol", "varchar varchar", AsWritten<&Url::protocol>},
    {"url_extract_query", "varchar varchar", Decoded<&Url::query>},
});

}  // namespace

std::span<const Native> UrlNatives() { return kNatives; }

}  // namespace tarn::query::athena
