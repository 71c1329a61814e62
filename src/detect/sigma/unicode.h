#pragma once

#include <string>
#include <string_view>

// Each reads a byte that is not part of a UTF-8 character as U+FFFD.
namespace tarn::detect::sigma {

bool IsAscii(std::string_view text);

/// Appends it as valid UTF-8. Unless it is cased, letters that differ only in case become the same letter.
void AppendComparable(std::string_view text, bool cased, std::string& out);

std::string ToUtf16(std::string_view text, bool big_endian);

}  // namespace tarn::detect::sigma
