#pragma once

#include <optional>
#include <string>

namespace tarn::storage {

/// The `storage.s3` section of tarn.yml. Credentials come only from the standard AWS chain, and what is
/// empty here comes from the usual AWS variables and files.
struct S3Options {
  std::string endpoint;
  std::string region;
  std::optional<bool> path_style;  ///< By default, true with a custom endpoint.
  std::string encryption;          ///< Empty, "sse-s3" or "sse-kms".
  std::string kms_key_id;
  int max_attempts = 5;
};

}  // namespace tarn::storage
