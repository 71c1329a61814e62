#include "detect/sigma/pattern.h"

#include <re2/re2.h>

#include <algorithm>

#include "detect/sigma/unicode.h"

namespace tarn::detect::sigma {
namespace {

/// Visits each text between marks that are `least` or above, and the mark after it, or 0 at the end.
template <typename Visit>
void Split(std::string_view pattern, char least, const Visit& visit) {
  const auto is_mark = [&](unsigned char byte) { return byte >= static_cast<unsigned char>(least); };
  while (true) {
    const std::size_t length = std::ranges::find_if(pattern, is_mark) - pattern.begin();
    visit(pattern.substr(0, length), length < pattern.size() ? pattern[length] : '\0');
    if (length == pattern.size()) return;
    pattern.remove_prefix(length + 1);
  }
}

std::string_view RegexOfMark(char mark) {
  switch (mark) {
    case kStart:
      return "\\A";
    case kEnd:
      return "\\z";
    case kAnyDash:
      return "[-/\\x{2013}-\\x{2015}]";
    case kAnyCharacter:
      return "(?s:.)";
    case kAnyText:
      return "(?s:.*)";
    default:
      return "";
  }
}

}  // namespace

std::string_view LongestLiteral(std::string_view pattern) {
  std::string_view longest;
  Split(pattern, kAnyDash, [&](std::string_view text, char /*mark*/) {
    if (text.size() > longest.size()) longest = text;
  });
  return longest;
}

std::string RegexOf(std::string_view pattern) {
  std::string regex;
  Split(pattern, kStart, [&](std::string_view text, char mark) {
    regex.append(RE2::QuoteMeta(text)).append(RegexOfMark(mark));
  });
  return regex;
}

void Frame(std::string_view text, bool cased, std::string& out) {
  out.assign(1, kStart);
  AppendComparable(text, cased, out);
  out += kEnd;
}

std::string Folded(std::string_view pattern) {
  std::string folded;
  Split(pattern, kStart, [&](std::string_view text, char mark) {
    AppendComparable(text, false, folded);
    if (mark != '\0') folded += mark;
  });
  return folded;
}

}  // namespace tarn::detect::sigma
