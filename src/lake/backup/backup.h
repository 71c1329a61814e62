#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/cancel.h"

// A location of a backup is a folder, or an s3:// prefix.
namespace tarn {

class Lake;

struct BackupReport {
  /// When the catalog was copied, in ISO 8601.
  std::string time;
  std::int64_t files = 0;
  std::int64_t bytes = 0;
  /// Of those, what this call wrote.
  std::int64_t copied_files = 0;
  std::int64_t copied_bytes = 0;
  /// What was left out or kept, for the user to know.
  std::vector<std::string> notes;
  /// From CheckBackup() alone.
  std::vector<std::string> faults;
};

/// Makes `location` a backup of the lake as it is now, beside any other work. If it has an earlier one, only
/// what changed is copied, and that one stays whole until this one is. Only for the lake's owner.
BackupReport BackUp(const Lake& lake, const std::string& location, const CancelToken* cancel = nullptr);

struct RestoreRequest {
  std::string backup;
  /// Holds no lake. What it has, such as a tarn.yml, is kept in place of the backup's.
  std::filesystem::path folder;
  /// The lake that was backed up is gone for good, so its buckets may be taken over although they have files.
  bool take_over = false;
  const CancelToken* cancel = nullptr;
};

/// Until it has succeeded the folder cannot be opened, and the same request does the rest.
BackupReport Restore(const RestoreRequest& request);

/// Reads all of the backup, and writes nothing. The folder only lends its tarn.yml.
BackupReport CheckBackup(const RestoreRequest& request);

}  // namespace tarn
