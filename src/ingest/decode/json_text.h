#pragma once

#include <string>
#include <string_view>

namespace tarn::ingest {

/// Appends `text` in quotes, escaped. Bytes above ASCII pass as they are.
void AppendJsonString(std::string_view text, std::string& out);

/// Whether `text` is a number by JSON's grammar, however large.
bool IsJsonNumber(std::string_view text);

/// Puts U+FFFD in place of bytes that are not UTF-8 and, if `json`, of escapes that name half a character.
std::string RepairText(std::string_view text, bool json);

/// Any bytes as a JSON string, repaired where they are not UTF-8.
std::string ToJsonString(std::string_view text);

}  // namespace tarn::ingest
