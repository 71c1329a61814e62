#pragma once

#include <string>
#include <string_view>

namespace tarn::upkeep {

/// JSON in a string in JSON, with a URL in it.
inline constexpr int kMostLayers = 4;

/// Undoes one layer of the escapes of JSON, URLs, CSV and SQL. The result need not be UTF-8.
std::string Unescape(std::string_view text);

}  // namespace tarn::upkeep
