#pragma once

#include <string>
#include <string_view>

// A pattern is UTF-8 with marks in it, which are bytes that UTF-8 never has. It is sought anywhere in a text
// that has kStart before it and kEnd after it, so one search serves equality, prefixes and suffixes too.
namespace tarn::detect::sigma {

inline constexpr char kStart = '\xFB';
inline constexpr char kEnd = '\xFC';
inline constexpr char kAnyDash = '\xFD';
inline constexpr char kAnyCharacter = '\xFE';
inline constexpr char kAnyText = '\xFF';

/// The longest part that has no wildcard: the whole of most patterns.
std::string_view LongestLiteral(std::string_view pattern);

/// In RE2's syntax, for a text without marks.
std::string RegexOf(std::string_view pattern);

/// Replaces `out` with the text as patterns are sought in it.
void Frame(std::string_view text, bool cased, std::string& out);

/// The pattern with its case folded.
std::string Folded(std::string_view pattern);

}  // namespace tarn::detect::sigma
