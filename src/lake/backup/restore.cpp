#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include <set>
#include "base/uuid.h"
#include "catalog/locations.h"
#include "iceberg/parallel_reads.h"
#include "ingest/push/raw_zone.h"
#include "lake/backup/backup.h"
#include "lake/backup/hashed_copy.h"
#include "lake/backup/listing.h"
#include "lake/shared_catalog.h"
#include "lake/state.h"
#include "storage/durable_folder.h"

namespace tarn {
namespace lake::backup {
namespace {

namespace fs = std::filesystem;

/// Follows the backup's checksum in kRestoringFile, once files may be written outside the lake's folder.
constexpr std::string_view kClaimed = " claimed";

std::shared_ptr<storage::ObjectStore> OpenStore(const Config& config) {
  return storage::OpenObjectStore({.s3 = config.s3, .scratch_folder = config.ingest.scratch_folder});
}

/// A backup, read with the S3 settings that a folder has before anything is restored to it.
struct Source {
  explicit Source(const RestoreRequest& request)
      : store(OpenStore(LoadConfig(request.folder))), location(LocateBackup(*store, request.backup)) {
    std::optional<Listing> found = ReadListing(*store, location);
    if (!found) {
      throw Error(ErrorCode::kNotFound, fmt::format("there is no finished backup at '{}'", location),
                  Hint{"name the place that `tarn backup` was given"});
    }
    listing = std::move(*found);
  }

  /// Throws kCorrupt or kNotFound.
  void Read(const Entry& entry, storage::ObjectWriter* copy, const CancelToken* cancel) const {
    const std::string object = ObjectOf(location, entry);
    if (ReadAndHash(*store, object, copy, cancel) == Content{entry.size, entry.sha256}) return;
    throw Error(ErrorCode::kCorrupt, fmt::format("'{}', the copy of '{}', is damaged", object, entry.path),
                Hint{"if the lake is still there, remove that copy and run `tarn backup` again"});
  }

  BackupReport Totals() const {
    BackupReport report{.time = listing.time, .files = std::ssize(listing.entries)};
    for (const Entry& entry : listing.entries) report.bytes += entry.size;
    return report;
  }

  std::shared_ptr<storage::ObjectStore> store;
  std::string location;
  Listing listing;
};

class Restoration {
 public:
  explicit Restoration(const RestoreRequest& request)
      : request_(request),
        folder_(catalog::RealLocation(request.folder)),
        marker_(folder_ / kRestoringFile),
        source_(request),
        store_(source_.store),
        report_(source_.Totals()) {}

  BackupReport Run() {
    const bool claimed = Begin();
    RestoreEach([](const Entry& entry) { return entry.permissions != 0; });
    const Config config = LoadConfig(folder_);
    store_ = OpenStore(config);
    RequireFreeSchema(config);
    if (!claimed) {
      if (!request_.take_over) RequireFreeStorage();
      store_->Write(marker_, source_.listing.checksum + std::string(kClaimed));
    }
    for (const char* suffix : {"-wal", "-shm"}) store_->Remove((folder_ / kCatalogFile).native() + suffix);
    RestoreEach([](const Entry& entry) { return entry.permissions == 0; });
    MarkCatalog();
    if (request_.take_over) SetAsideLaterPushes();
    store_->Remove(marker_);
    storage::SyncFolder(folder_);
    if (config.catalog.postgres) MoveToPostgres();
    return report_;
  }

 private:
  /// Returns whether an earlier run had claimed the storage.
  bool Begin() {
    if (catalog::Holds(source_.location, folder_.native()))
      throw Error(ErrorCode::kUsage, "a lake cannot lie in its backup",
                  Hint{"name another folder with --lake"});
    if (store_->Stat(marker_)) {
      const std::string marker = store_->Read(marker_);
      if (marker.starts_with(source_.listing.checksum)) return marker.ends_with(kClaimed);
      if (marker.ends_with(kClaimed)) {
        throw Error(ErrorCode::kAlreadyExists,
                    fmt::format("{} holds part of another backup", folder_.native()),
                    Hint{"name another folder with --lake"});
      }
    }
    if (store_->Stat(folder_ / kCatalogFile) || HasFiles(folder_ / "warehouse")) {
      throw Error(ErrorCode::kAlreadyExists, fmt::format("{} holds a lake already", folder_.native()),
                  Hint{"name a new folder with --lake"});
    }
    MakePrivateFolder(folder_);
    store_->Write(marker_, source_.listing.checksum);
    return false;
  }

  bool HasFiles(const std::string& folder) const {
    bool found = false;
    store_->Walk(folder, [&](const storage::ObjectInfo&) { found = true; });
    return found;
  }

  void RequireFreeSchema(const Config& config) const {
    if (!config.catalog.postgres ||
        !catalog::OpenPostgresCatalog(*config.catalog.postgres, folder_ / kCatalogFile,
                                      catalog::IfAbsent::kReturnNull))
      return;
    throw Error(
        ErrorCode::kAlreadyExists, Describe(*config.catalog.postgres) + " holds a lake already",
        Hint{fmt::format("name an empty schema in {}, and run this again", (folder_ / "tarn.yml").native())});
  }

  /// Two lakes over the same files would each remove what the other commits.
  void RequireFreeStorage() const {
    const auto taken = [](const std::string& place) {
      return Error(ErrorCode::kAlreadyExists, fmt::format("'{}' has files, and may still be in use", place),
                   Hint{"if the lake that was backed up is gone for good, add --take-over"});
    };
    const std::vector<std::string>& folders = source_.listing.folders;
    for (const std::string& folder : folders) {
      if (HasFiles(folder)) throw taken(folder);
    }
    for (const Entry& entry : source_.listing.entries) {
      const auto holds_it = [&](const std::string& folder) { return catalog::Holds(folder, entry.path); };
      if (!entry.in_folder() && std::ranges::none_of(folders, holds_it) && store_->Stat(entry.path))
        throw taken(entry.path);
    }
  }

  void RestoreEach(const std::function<bool(const Entry&)>& chosen) {
    const std::vector<Entry>& entries = source_.listing.entries;
    iceberg::ReadInParallel(source_.location, entries.size(), [&](std::size_t i) {
      if (chosen(entries[i])) RestoreFile(entries[i]);
    });
  }

  void RestoreFile(const Entry& entry) {
    const std::string target = entry.in_folder() ? (folder_ / entry.path).native() : entry.path;
    const bool there = store_->Stat(target).has_value();
    if (!there || ReadAndHash(*store_, target, nullptr, request_.cancel).sha256 != entry.sha256) {
      if (there && entry.permissions != 0) {
        const std::scoped_lock lock(mutex_);
        return report_.notes.push_back(fmt::format("{} is kept, in place of the backup's", target));
      }
      const auto writer = store_->Create(target, entry.options);
      source_.Read(entry, writer.get(), request_.cancel);
      writer->Commit();
      const std::scoped_lock lock(mutex_);
      ++report_.copied_files;
      report_.copied_bytes += entry.size;
    }
    if (entry.permissions != 0)
      fs::permissions(target, static_cast<fs::perms>(entry.permissions) & fs::perms::all);
  }

  /// Under a name of its own, a copy cannot replace the backup of the lake that it came from, unless it takes
  /// over.
  void MarkCatalog() const {
    const auto catalog = catalog::OpenSqliteCatalog(folder_ / kCatalogFile);
    catalog->StoreSetting(kLakeSetting, NewUuid());
    catalog->StoreSetting(kRestoredFromSetting, request_.take_over ? source_.listing.checksum : "");
    policy::Activity("", "restore", "the backup of " + source_.listing.time).End(*catalog, nullptr);
  }

  /// The catalog knows nothing of them, so a replay would store what their senders repeat. They may also be
  /// the only copy.
  void SetAsideLaterPushes() {
    const catalog::Warehouse lake(catalog::OpenSqliteCatalog(folder_ / kCatalogFile), store_,
                                  folder_ / "warehouse");
    std::set<std::string> listed;
    for (const Entry& entry : source_.listing.entries) listed.insert(entry.path);
    for (const std::string& folder : source_.listing.folders) {
      std::vector<std::string> later;
      store_->Walk(folder, [&](const storage::ObjectInfo& file) {
        const auto name = ingest::RawFileName::Parse(file.location);
        if (name && !name->archived() && !listed.contains(file.location)) later.push_back(file.location);
      });
      const std::string aside = folder + "-after-backup";
      for (const std::string& file : later) {
        const auto copy =
            store_->Create(aside + file.substr(folder.size()),
                           storage::IsRemote(file) ? lake.WriteOptionsOf("logs") : storage::WriteOptions());
        ReadAndHash(*store_, file, copy.get(), request_.cancel);
        copy->Commit();
        store_->Remove(file);
      }
      if (!HasFiles(aside)) continue;
      report_.notes.push_back(
          fmt::format("the logs that were pushed after the backup are in '{}'; ingest those that will not be "
                      "sent again, and "
                      "remove it",
                      aside));
    }
  }

  void MoveToPostgres() const {
    try {
      MoveCatalog(Lake(folder_), request_.cancel);
    } catch (const Error& error) {
      throw Error(error.code(), error.what(),
                  Hint{"all files are restored; mend that, and run `tarn catalog move`"});
    }
  }

  const RestoreRequest& request_;
  const fs::path folder_;
  const std::string marker_;
  const Source source_;
  std::shared_ptr<storage::ObjectStore> store_;
  std::mutex mutex_;
  BackupReport report_;
};

}  // namespace
}  // namespace lake::backup

BackupReport Restore(const RestoreRequest& request) { return lake::backup::Restoration(request).Run(); }

BackupReport CheckBackup(const RestoreRequest& request) {
  const lake::backup::Source source(request);
  BackupReport report = source.Totals();
  std::mutex mutex;
  iceberg::ReadInParallel(source.location, source.listing.entries.size(), [&](std::size_t i) {
    try {
      source.Read(source.listing.entries[i], nullptr, request.cancel);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCorrupt && error.code() != ErrorCode::kNotFound) throw;
      const std::scoped_lock lock(mutex);
      report.faults.emplace_back(error.what());
    }
  });
  std::ranges::sort(report.faults);
  return report;
}

}  // namespace tarn
