#pragma once

#include <string>

#include "storage/io_counter.h"
#include "storage/s3_connection.h"

namespace tarn::storage {

/// ObjectStore::ChangeClass(): copies the object onto itself inside the store.
bool CopyToClass(S3Connection& connection, const S3Path& path, const std::string& storage_class,
                 IoCounter& counter);

/// A copy may get a new ETag for the same bytes, so it keeps the first one in this key of its metadata.
inline constexpr const char* kFirstEtagKey = "tarn-first-etag";

/// Tells an object's contents from those of another that replaced it, given a GET's or a HEAD's result.
template <typename Result>
std::string ContentTag(const Result& object) {
  const auto first = object.GetMetadata().find(kFirstEtagKey);
  std::string tag = first == object.GetMetadata().end() ? object.GetETag() : first->second;
  std::erase(tag, '"');
  return tag;
}

}  // namespace tarn::storage
