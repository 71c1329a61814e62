#pragma once

#include <string>

namespace tarn::storage {

struct S3Path {
  /// Throws kUsage, without quoting `text`, if it has no bucket or seems to hold credentials.
  explicit S3Path(const std::string& text);

  std::string location;
  std::string bucket;
  std::string key;
};

}  // namespace tarn::storage
