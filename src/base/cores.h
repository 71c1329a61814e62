#pragma once

#include <sched.h>

#include <cstddef>

namespace tarn {

/// Those that this process may run on.
inline std::size_t UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace tarn
