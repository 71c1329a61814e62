#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace tarn::iceberg {

/// Calls `read(0)` to `read(count - 1)`, as many at a time as suits files like the one at `location`.
/// After a failure it starts no more, waits for the others, and throws it.
void ReadInParallel(std::string_view location, std::size_t count,
                    const std::function<void(std::size_t)>& read);

}  // namespace tarn::iceberg
