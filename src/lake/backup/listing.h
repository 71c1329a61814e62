#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "storage/object_store.h"

// A backup is the file backup.jsonl, and the objects under files/ that it names.
namespace tarn::lake::backup {

inline constexpr const char* kListingName = "backup.jsonl";
inline constexpr const char* kObjectsFolder = "files";
/// The catalog's settings: which lake this is, and the checksum of the listing that it was restored from.
inline constexpr const char* kLakeSetting = "backup.lake";
inline constexpr const char* kRestoredFromSetting = "backup.restored-from";

struct Entry {
  /// Relative to the lake's folder, or else an absolute path or an s3:// location.
  std::string path;
  std::string object;
  std::int64_t size = 0;
  std::string sha256;
  /// The mode of a file that users put in the lake's folder, which is never 0; else 0.
  int permissions = 0;
  storage::WriteOptions options;

  bool in_folder() const { return !path.starts_with('/') && !storage::IsRemote(path); }
};

struct Listing {
  std::string lake;
  std::string time;
  /// The folders elsewhere than in the lake's that it has to itself.
  std::vector<std::string> folders;
  std::vector<Entry> entries;
  /// Of a listing that was read.
  std::string checksum;
};

/// An absolute path or an s3:// location, in one spelling.
std::string LocateBackup(const storage::ObjectStore& store, const std::string& location);

inline std::string ObjectOf(const std::string& backup, const Entry& entry) {
  return backup + "/" + kObjectsFolder + "/" + entry.object;
}

/// Empty if there is none. Throws kCorrupt, and kUnsupported for a later format.
std::optional<Listing> ReadListing(storage::ObjectStore& store, const std::string& backup);
void WriteListing(storage::ObjectStore& store, const std::string& backup, const Listing& listing);

}  // namespace tarn::lake::backup
