#pragma once

#include <cstdint>
#include <duckdb/common/file_system.hpp>
#include <duckdb/common/open_file_info.hpp>
#include <optional>
#include <string>

namespace tarn::engine {

inline constexpr const char* kScheme = "tarn://";

/// The one path that can be written, and only by a statement whose StatementIo has a writer.
inline constexpr const char* kExportPath = "tarn://export";

/// Names a data file so that the file system will open it. SQL has no way to make such a name.
duckdb::OpenFileInfo GrantFile(const std::string& location, std::optional<std::int64_t> size,
                               std::uint64_t file_number);
std::uint64_t FileNumberOf(const duckdb::OpenFileInfo& granted);
std::string LocationOf(const duckdb::OpenFileInfo& granted);

/// Serves kScheme from the store of the connection's StatementIo, and counts there what is read.
duckdb::unique_ptr<duckdb::FileSystem> MakeFileSystem();

}  // namespace tarn::engine
