#pragma once

#include <map>
#include <string>

namespace tarn::storage {

/// How one database's objects are stored. What is empty is as tarn.yml or the bucket says.
struct WriteOptions {
  std::string encryption;  ///< Empty, "sse-s3" or "sse-kms". If set, no key of the lake's is used.
  std::string kms_key_id;
  std::string storage_class;
};

/// Reads `tarn.encryption`, `tarn.kms-key-id` and `tarn.storage-class` from all of a database's properties.
/// Throws kUsage for a wrong value, and for any other key that starts with `tarn.`, since a misspelled one
/// would leave objects under the default key.
WriteOptions ReadWriteOptions(const std::map<std::string, std::string, std::less<>>& properties);

/// Throws kUsage if `location` is on the local disk, which cannot encrypt as `options` ask.
void RequireHonoured(const WriteOptions& options, const std::string& location);

}  // namespace tarn::storage
