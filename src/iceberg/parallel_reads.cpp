#include "iceberg/parallel_reads.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "base/cores.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

void ReadInParallel(std::string_view location, std::size_t count,
                    const std::function<void(std::size_t)>& read) {
  // On S3 the time goes in waiting, on a disk in decoding.
  constexpr std::size_t kRemoteThreads = 16;
  const std::size_t threads =
      std::min<std::size_t>(count, storage::IsRemote(location) ? kRemoteThreads : UsableCores());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) read(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;  // Their destructors wait.
  for (std::size_t i = 1; i < threads; ++i) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (auto& helper : helpers) helper.get();
}

}  // namespace tarn::iceberg
