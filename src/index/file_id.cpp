#include "index/file_id.h"

#include <fmt/format.h>
#include <xxhash.h>

namespace tarn::index {

FileId FileId::Of(const iceberg::DataFile& file) {
  const std::string text = fmt::format("{} {} {}", file.size, file.record_count, file.location);
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return {hash.low64, hash.high64};
}

}  // namespace tarn::index
