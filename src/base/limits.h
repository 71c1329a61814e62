#pragma once

#include <cstddef>

namespace tarn {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;
inline constexpr std::size_t kGiB = 1024 * kMiB;

/// The `limits` section of tarn.yml. A refusal names the limit's key there.
struct Limits {
  std::size_t record_size = 16 * kMiB;
  std::size_t json_depth = 256;
  std::size_t sql_size = kMiB;
};

}  // namespace tarn
