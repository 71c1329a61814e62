#include "engine/file_system.h"

#include <arrow/io/interfaces.h>

#include <duckdb/common/file_opener.hpp>
#include <string_view>

#include "base/limits.h"
#include "engine/errors.h"
#include "engine/statement_io.h"
#include "storage/arrow_status.h"

namespace tarn::engine {
namespace {

using duckdb::FileHandle;
using duckdb::idx_t;
using Opener = duckdb::optional_ptr<duckdb::FileOpener>;

constexpr const char* kSizeKey = "file_size";
constexpr const char* kNumberKey = "tarn_file_number";
constexpr const char* kExpectedKey = "tarn_expected_reads";

/// S3 sends this much in about the time that it takes to begin an answer.
constexpr std::int64_t kLongestMergedRead = 2 * kMiB;

storage::ExpectedReads ExpectedReadsOf(const duckdb::Value& option) {
  storage::ExpectedReads expected;
  for (const duckdb::Value& part : duckdb::ListValue::GetChildren(option)) {
    const auto& bounds = duckdb::ListValue::GetChildren(part);
    std::vector<storage::ByteRange>& ranges = expected.emplace_back();
    for (std::size_t at = 0; at < bounds.size(); at += 2)
      ranges.push_back({bounds[at].GetValue<std::int64_t>(), bounds[at + 1].GetValue<std::int64_t>()});
  }
  return expected;
}

/// Throws unless it fills all of `into`.
storage::RangeReader ReaderOf(std::shared_ptr<arrow::io::RandomAccessFile> file,
                              const std::string& location) {
  return [file = std::move(file), location](std::int64_t offset, std::span<char> into) {
    const auto read = file->ReadAt(offset, std::ssize(into), into.data());
    if (!read.ok()) storage::Check(read.status(), "cannot read " + location);
    if (*read != std::ssize(into))
      throw Error(ErrorCode::kCorrupt, "the data file " + location + " is shorter than its table says");
  };
}

struct FolderState final : duckdb::ClientContextState {
  static constexpr const char* kKey = "tarn_export_folder";
  explicit FolderState(ExportFolder::Create given) : create(std::move(given)) {}
  ExportFolder::Create create;
};

/// Null if the statement may not write there.
ExportFolder::Writer WriterFor(duckdb::ClientContext& context, const std::string& path) {
  if (path == kExportPath) return StatementIo::Of(context).writer();
  const auto folder = context.registered_state->Get<FolderState>(FolderState::kKey);
  const std::string prefix = std::string(kExportFolder) + '/';
  if (!folder || !path.starts_with(prefix)) return nullptr;
  return InsideDuckDb([&] { return folder->create(path.substr(prefix.size())); });
}

/// A data file to read, or an export, which has a `writer`.
struct Handle final : FileHandle {
  Handle(duckdb::FileSystem& system, const std::string& name, duckdb::FileOpenFlags open_flags,
         StatementIo& statement)
      : FileHandle(system, name, open_flags), io(statement) {}
  void Close() override {}

  StatementIo& io;
  std::string location;
  storage::RangeReader read;
  ExportFolder::Writer writer;
  std::int64_t size = 0;
};

class StoreFileSystem final : public duckdb::FileSystem {
 public:
  std::string GetName() const override { return "tarn"; }
  bool CanHandleFile(const std::string& path) override { return path.starts_with(kScheme); }
  std::string CanonicalizePath(const std::string& path, Opener /*opener*/) override { return path; }
  bool CanSeek() override { return true; }
  /// DuckDB merges and prefetches the reads of files that are not on disk.
  bool OnDiskFile(FileHandle& handle) override { return !storage::IsRemote(handle.Cast<Handle>().location); }
  std::int64_t GetFileSize(FileHandle& handle) override { return handle.Cast<Handle>().size; }
  /// Data files never change, and asking would cost a request.
  duckdb::timestamp_t GetLastModifiedTime(FileHandle& /*handle*/) override { return duckdb::timestamp_t(0); }

  void Read(FileHandle& file, void* buffer, std::int64_t length, idx_t offset) override {
    const auto& handle = file.Cast<Handle>();
    InsideDuckDb([&] {
      handle.read(static_cast<std::int64_t>(offset),
                  {static_cast<char*>(buffer), static_cast<std::size_t>(length)});
    });
    handle.io.CountBytes(length);
  }

  std::int64_t Write(FileHandle& file, void* buffer, std::int64_t length) override {
    auto& handle = file.Cast<Handle>();
    InsideDuckDb(
        [&] { handle.writer({static_cast<const char*>(buffer), static_cast<std::size_t>(length)}); });
    handle.size += length;
    return length;
  }

  // What COPY asks about its target, which belongs to whoever gave the writer.
  void FileSync(FileHandle& /*handle*/) override {}
  bool FileExists(const std::string& /*path*/, Opener /*opener*/) override { return false; }
  bool TryRemoveFile(const std::string& /*path*/, Opener /*opener*/) override { return false; }
  bool DirectoryExists(const std::string& path, Opener /*opener*/) override {
    return path.starts_with(kExportFolder);
  }

 protected:
  bool SupportsOpenFileExtended() const override { return true; }

  duckdb::unique_ptr<FileHandle> OpenFileExtended(const duckdb::OpenFileInfo& info,
                                                  duckdb::FileOpenFlags flags, Opener opener) override {
    duckdb::ClientContext& context = *duckdb::FileOpener::TryGetClientContext(opener);
    StatementIo& io = StatementIo::Of(context);
    auto handle = duckdb::make_uniq<Handle>(*this, info.path, flags, io);
    if (flags.OpenForWriting()) handle->writer = WriterFor(context, info.path);
    const bool granted = flags.OpenForWriting()
                             ? handle->writer != nullptr
                             : info.extended_info && info.extended_info->options.contains(kNumberKey);
    if (!granted) throw duckdb::PermissionException("SQL cannot open files");

    if (!flags.OpenForWriting()) {
      handle->location = LocationOf(info);
      const auto& options = info.extended_info->options;
      std::optional<std::int64_t> size;
      if (options.contains(kSizeKey)) size = options.at(kSizeKey).GetValue<std::int64_t>();
      InsideDuckDb([&] {
        auto file = io.store().Open(handle->location, size);
        handle->size = storage::Check(file->GetSize(), "cannot read " + handle->location);
        handle->read = ReaderOf(std::move(file), handle->location);
      });
      if (options.contains(kExpectedKey))
        handle->read = storage::MergeReads(std::move(handle->read), ExpectedReadsOf(options.at(kExpectedKey)),
                                           kLongestMergedRead);
      io.CountOpen(FileNumberOf(info));
    }
    return handle;
  }
};

}  // namespace

ExportFolder::ExportFolder(duckdb::ClientContext& context, Create create) : context_(context) {
  context.registered_state->GetOrCreate<FolderState>(FolderState::kKey, std::move(create));
}

// NOLINTNEXTLINE(bugprone-exception-escape): only for a null pointer, which the constructor has ruled out.
ExportFolder::~ExportFolder() { context_.registered_state->Remove(FolderState::kKey); }

duckdb::OpenFileInfo GrantFile(const std::string& location, std::optional<std::int64_t> size,
                               std::uint64_t file_number) {
  duckdb::OpenFileInfo info(kScheme + location);
  info.extended_info = duckdb::make_shared_ptr<duckdb::ExtendedOpenFileInfo>();
  info.extended_info->options[kNumberKey] = duckdb::Value::UBIGINT(file_number);
  if (size) info.extended_info->options[kSizeKey] = duckdb::Value::BIGINT(*size);
  return info;
}

std::uint64_t FileNumberOf(const duckdb::OpenFileInfo& granted) {
  return granted.extended_info->options.at(kNumberKey).GetValue<std::uint64_t>();
}

std::string LocationOf(const duckdb::OpenFileInfo& granted) {
  return granted.path.substr(std::string_view(kScheme).size());
}

void ExpectReads(duckdb::OpenFileInfo& granted, const storage::ExpectedReads& expected) {
  duckdb::vector<duckdb::Value> parts;
  for (const std::vector<storage::ByteRange>& ranges : expected) {
    duckdb::vector<duckdb::Value> bounds;
    for (const auto& [begin, end] : ranges)
      bounds.insert(bounds.end(), {duckdb::Value::BIGINT(begin), duckdb::Value::BIGINT(end)});
    parts.push_back(duckdb::Value::LIST(duckdb::LogicalType::BIGINT, std::move(bounds)));
  }
  // A copy, since other scans share the first.
  granted.extended_info = duckdb::make_shared_ptr<duckdb::ExtendedOpenFileInfo>(*granted.extended_info);
  granted.extended_info->options[kExpectedKey] =
      duckdb::Value::LIST(duckdb::LogicalType::LIST(duckdb::LogicalType::BIGINT), std::move(parts));
}

duckdb::unique_ptr<duckdb::FileSystem> MakeFileSystem() { return duckdb::make_uniq<StoreFileSystem>(); }

}  // namespace tarn::engine
