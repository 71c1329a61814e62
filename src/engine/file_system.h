#pragma once

#include <cstdint>
#include <duckdb/common/file_system.hpp>
#include <duckdb/common/open_file_info.hpp>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "storage/merged_reads.h"

namespace tarn::engine {

inline constexpr const char* kScheme = "tarn://";

/// A path that can be written, but only by a statement whose StatementIo has a writer.
inline constexpr const char* kExportPath = "tarn://export";

/// A folder whose files can be written while an ExportFolder lives.
inline constexpr const char* kExportFolder = "tarn://folder";

/// Takes the files that a connection's statement writes under kExportFolder.
class ExportFolder {
 public:
  using Writer = std::function<void(std::string_view)>;
  /// Gets the path within the folder. It is called, as its writers are, on any thread.
  using Create = std::function<Writer(const std::string&)>;

  ExportFolder(duckdb::ClientContext& context, Create create);
  ~ExportFolder();
  ExportFolder(const ExportFolder&) = delete;
  ExportFolder& operator=(const ExportFolder&) = delete;

 private:
  duckdb::ClientContext& context_;
};

/// Names a data file so that the file system will open it. SQL has no way to make such a name.
duckdb::OpenFileInfo GrantFile(const std::string& location, std::optional<std::int64_t> size,
                               std::uint64_t file_number);
std::uint64_t FileNumberOf(const duckdb::OpenFileInfo& granted);
std::string LocationOf(const duckdb::OpenFileInfo& granted);
/// Whatever opens the file from now on fetches neighbours among these ranges in one request.
void ExpectReads(duckdb::OpenFileInfo& granted, const storage::ExpectedReads& expected);

/// Serves kScheme from the store of the connection's StatementIo, and counts there what is read.
duckdb::unique_ptr<duckdb::FileSystem> MakeFileSystem();

}  // namespace tarn::engine
