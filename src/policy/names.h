#pragma once

#include <string>

namespace tarn::policy {

inline constexpr const char* kNameRule = "a name has 1 to 255 bytes of UTF-8, and no control character";

/// Whether it follows kNameRule, as a principal's, a filter's or a saved query's must.
bool IsName(const std::string& text);

}  // namespace tarn::policy
