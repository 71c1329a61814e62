#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.h"

namespace tarn::upkeep {

/// "1 file", "1,200 files".
inline std::string Counted(std::int64_t count, std::string_view noun) {
  return FormatCount(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

inline std::string Bytes(std::int64_t bytes) { return FormatSize(static_cast<std::uint64_t>(bytes)); }

}  // namespace tarn::upkeep
