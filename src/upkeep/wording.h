#pragma once

#include <cstdint>
#include <string>

#include "base/text.h"

namespace tarn::upkeep {

inline std::string Bytes(std::int64_t bytes) { return FormatSize(static_cast<std::uint64_t>(bytes)); }

}  // namespace tarn::upkeep
