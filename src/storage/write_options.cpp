#include "storage/write_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "storage/object_store.h"
#include "storage/storage_class.h"

namespace tarn::storage {
namespace {

constexpr std::string_view kEncryption = "tarn.encryption";
constexpr std::string_view kKmsKeyId = "tarn.kms-key-id";
constexpr std::string_view kStorageClass = "tarn.storage-class";

std::string ReadEncryption(const std::string& value) {
  std::string encryption = ToLower(value);
  std::ranges::replace(encryption, '_', '-');  // Athena spells them SSE_S3 and SSE_KMS.
  if (encryption != "sse-s3" && encryption != "sse-kms")
    throw Error(ErrorCode::kUsage, fmt::format("{} must be 'sse-s3' or 'sse-kms'", kEncryption));
  return encryption;
}

/// It goes into a header.
std::string ReadKeyId(std::string value) {
  if (value.empty() || !std::ranges::all_of(value, [](char c) { return c > ' ' && c <= '~'; }))
    throw Error(ErrorCode::kUsage, fmt::format("{} must be a key's id, alias or ARN", kKmsKeyId));
  return value;
}

}  // namespace

WriteOptions ReadWriteOptions(const std::map<std::string, std::string, std::less<>>& properties) {
  WriteOptions options;
  for (const auto& [key, value] : properties) {
    if (key == kEncryption) {
      options.encryption = ReadEncryption(value);
    } else if (key == kKmsKeyId) {
      options.kms_key_id = ReadKeyId(value);
    } else if (key == kStorageClass) {
      options.storage_class = ReadStorageClass(key, value);
    } else if (ToLower(key).starts_with("tarn.")) {
      throw Error(ErrorCode::kUsage, fmt::format("a database has no property {:?}", key),
                  Hint{fmt::format("Tarn's own are {}, {} and {}", kEncryption, kKmsKeyId, kStorageClass)});
    }
  }
  if (!options.kms_key_id.empty() && options.encryption != "sse-kms") {
    throw Error(ErrorCode::kUsage, fmt::format("{} would not be used", kKmsKeyId),
                Hint{fmt::format("set '{}' = 'sse-kms' beside it", kEncryption)});
  }
  if (options.kms_key_id.empty() && options.encryption == "sse-kms") {
    throw Error(ErrorCode::kUsage, fmt::format("{} 'sse-kms' needs {}", kEncryption, kKmsKeyId),
                Hint{"name the database's key; 'alias/aws/s3' is the one that AWS manages"});
  }
  return options;
}

void RequireHonoured(const WriteOptions& options, const std::string& location) {
  if (options.encryption.empty() || IsRemote(location)) return;
  throw Error(ErrorCode::kUsage,
              fmt::format("the database asks for {} encryption, but '{}' is on the local disk",
                          options.encryption, location),
              Hint{fmt::format("use an s3:// LOCATION, or a database without {}", kEncryption)});
}

}  // namespace tarn::storage
