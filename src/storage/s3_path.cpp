#include "storage/s3_path.h"

#include <algorithm>

#include "base/error.h"

namespace tarn::storage {

S3Path::S3Path(const std::string& text) : location(text) {
  const std::size_t start = text.find("://") + 3;
  const std::size_t slash = std::min(text.find('/', start), text.size());
  bucket = text.substr(start, slash - start);
  key = text.substr(std::min(slash + 1, text.size()));
  // Other tools take s3://KEY:SECRET@bucket, and a secret may hold slashes, so nothing is quoted.
  if (bucket.empty() || bucket.find_first_of(":@?# ") != std::string::npos) {
    throw Error(ErrorCode::kUsage,
                "an S3 location must look like s3://bucket/key, with no credentials in it");
  }
}

}  // namespace tarn::storage
