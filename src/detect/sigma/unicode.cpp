#include "detect/sigma/unicode.h"

#include <array>
#include <cstdint>
#include <cstring>

// DuckDB exports its copy of utf8proc, but not the header. Its tables are those of SQL's lower(), and unlike
// the C library's they do not depend on the locales that a machine has.
// NOLINTBEGIN(readability-identifier-naming): the library's own names
namespace duckdb {
long utf8proc_iterate(const unsigned char* text, long size, int* code);
long utf8proc_encode_char(int code, unsigned char* out);
int utf8proc_tolower(int code);
int utf8proc_toupper(int code);
}  // namespace duckdb
// NOLINTEND(readability-identifier-naming)

#include "base/text.h"

namespace tarn::detect::sigma {
namespace {

constexpr int kReplacement = 0xFFFD;
constexpr std::uint64_t kEachByte = 0x0101010101010101;
constexpr std::uint64_t kHighBits = 0x80 * kEachByte;

int TakeCharacter(std::string_view& text) {
  int code = 0;
  const long length = duckdb::utf8proc_iterate(reinterpret_cast<const unsigned char*>(text.data()),
                                               static_cast<long>(text.size()), &code);
  text.remove_prefix(length > 0 ? length : 1);
  return length > 0 ? code : kReplacement;
}

/// Eight bytes at a time. All must be ASCII.
void LowerInPlace(char* at, const char* end) {
  for (std::uint64_t word = 0; end - at >= 8; at += 8) {
    std::memcpy(&word, at, 8);
    const std::uint64_t from_a = word + ((0x80 - 'A') * kEachByte);
    const std::uint64_t past_z = word + ((0x7F - 'Z') * kEachByte);
    word |= (from_a & ~past_z & kHighBits) >> 2;
    std::memcpy(at, &word, 8);
  }
  for (; at < end; ++at) *at = ToLower(*at);
}

/// At its start.
std::size_t CountAscii(std::string_view text) {
  std::size_t count = 0;
  for (std::uint64_t word = 0; text.size() - count >= 8; count += 8) {
    std::memcpy(&word, text.data() + count, 8);
    if ((word & kHighBits) != 0) break;
  }
  if (text.size() >= 8 && text.size() - count < 8) {
    std::uint64_t last = 0;
    std::memcpy(&last, text.data() + text.size() - 8, 8);
    if ((last & kHighBits) == 0) return text.size();
  }
  while (count < text.size() && static_cast<unsigned char>(text[count]) < 0x80) ++count;
  return count;
}

}  // namespace

bool IsAscii(std::string_view text) { return CountAscii(text) == text.size(); }

void AppendComparable(std::string_view text, bool cased, std::string& out) {
  while (true) {
    const std::size_t plain = CountAscii(text);
    out.append(text, 0, plain);
    if (!cased) LowerInPlace(out.data() + out.size() - plain, out.data() + out.size());
    text.remove_prefix(plain);
    if (text.empty()) return;
    int code = TakeCharacter(text);
    // Through the capital, so that letters with two small forms, such as sigma, become one.
    if (!cased) code = duckdb::utf8proc_tolower(duckdb::utf8proc_toupper(code));
    std::array<unsigned char, 4> bytes{};
    const long length = duckdb::utf8proc_encode_char(code, bytes.data());
    out.append(reinterpret_cast<const char*>(bytes.data()), length);
  }
}

std::string ToUtf16(std::string_view text, bool big_endian) {
  std::string out;
  const auto append = [&](int unit) {
    out += static_cast<char>(big_endian ? unit >> 8 : unit);
    out += static_cast<char>(big_endian ? unit : unit >> 8);
  };
  while (!text.empty()) {
    const int code = TakeCharacter(text);
    if (code > 0xFFFF) append(0xD800 + ((code - 0x10000) >> 10));
    append(code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
  }
  return out;
}

}  // namespace tarn::detect::sigma
