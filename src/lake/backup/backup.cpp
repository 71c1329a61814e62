#include "lake/backup/backup.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/crypto.h"
#include "base/text.h"
#include "base/uuid.h"
#include "catalog/copy_to_file.h"
#include "catalog/locations.h"
#include "iceberg/parallel_reads.h"
#include "ingest/push/raw_zone.h"
#include "lake/backup/hashed_copy.h"
#include "lake/backup/holdings.h"
#include "lake/backup/listing.h"
#include "lake/state.h"
#include "storage/file_names.h"
#include "upkeep/neighbours.h"

namespace tarn {
namespace lake::backup {
namespace {

namespace fs = std::filesystem;

/// DROP TABLE removes files without waiting for leases, and so does a commit with an old metadata file.
constexpr int kMostAttempts = 3;

/// The catalog at one moment. Its folder has one name, so that a backup or an erasure clears what a killed
/// one left.
class CatalogCopy {
 public:
  CatalogCopy(const catalog::Warehouse& live, const fs::path& scratch_folder)
      : live_(live), folder_(scratch_folder / "backup") {
    fs::remove_all(folder_);
    MakePrivateFolder(folder_);
  }
  ~CatalogCopy() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }
  CatalogCopy(const CatalogCopy&) = delete;
  CatalogCopy& operator=(const CatalogCopy&) = delete;

  fs::path file() const { return folder_ / kCatalogFile; }

  /// The lake's files, as the copy knows them.
  catalog::Warehouse Open() const {
    return {catalog::OpenSqliteCatalog(file()), {std::shared_ptr<void>(), &live_.store()}, live_.root()};
  }

 private:
  const catalog::Warehouse& live_;
  fs::path folder_;
};

class Backup {
 public:
  Backup(Lake::State& state, const std::string& location, const CancelToken* cancel)
      : state_(state),
        live_(state.Require()),
        store_(storage::OpenObjectStore({.s3 = state.config.s3, .scratch_folder = scratch_folder()})),
        location_(LocateBackup(*store_, location)),
        disk_warehouse_(live_.store().Resolve(live_.catalog().FindSetting("home").value())),
        cancel_(cancel) {}

  BackupReport Run() {
    RequireOutsideTheLake();
    const auto turn = live_.catalog().leases().TakePlace("backup", 1);
    if (turn == nullptr) throw Error(ErrorCode::kCommitConflict, "another backup of this lake is running");
    identity_ = live_.catalog().SettleSetting(kLakeSetting, NewUuid());
    SurveyLocation();
    if (stored_.empty()) {
      for (const std::string& folder : {location_, location_ + "/" + kObjectsFolder})
        MakePrivateFolder(folder);
    }
    for (int attempt = 1; !TryToCopy(attempt == kMostAttempts);) ++attempt;
    WriteListing(*store_, location_, listing_);
    RemoveUnlisted();
    report_.time = listing_.time;
    report_.files = std::ssize(listing_.entries);
    for (const Entry& entry : listing_.entries) report_.bytes += entry.size;
    return report_;
  }

 private:
  const fs::path& scratch_folder() const { return state_.config.ingest.scratch_folder; }

  void RequireOutsideTheLake() const {
    std::vector<std::string> folders = OwnFolders(live_);
    folders.push_back(state_.folder);
    folders.push_back(live_.Locate(live_.root()));
    for (const std::string& folder : folders) {
      if (catalog::Holds(folder, location_))
        throw Error(ErrorCode::kUsage,
                    fmt::format("a backup cannot lie in '{}', which is part of the lake", folder));
    }
  }

  /// Learns which objects need no new copy.
  void SurveyLocation() {
    const std::optional<Listing> earlier = ReadListing(*store_, location_);
    if (earlier && earlier->lake != identity_ &&
        earlier->checksum != live_.catalog().FindSetting(kRestoredFromSetting)) {
      throw Error(ErrorCode::kAlreadyExists, fmt::format("'{}' holds a backup of another lake", location_),
                  Hint{"name an empty place"});
    }
    const std::string objects = location_ + "/" + kObjectsFolder + "/";
    std::map<std::string, std::int64_t> sizes;
    store_->Walk(location_, [&](const storage::ObjectInfo& file) {
      const bool is_object =
          file.location.starts_with(objects) && file.location.size() == objects.size() + 64;
      if (is_object || storage::IsUnfinishedFile(file.location)) {
        sizes[file.location] = file.size;
        present_.insert(file.location);
      } else if (!earlier) {
        throw Error(ErrorCode::kAlreadyExists, fmt::format("'{}' holds files that are no backup", location_),
                    Hint{"name an empty place, or one of this lake's earlier backups"});
      }
    });
    if (!earlier) return;
    for (const Entry& entry : earlier->entries) {
      if (const auto found = sizes.find(ObjectOf(location_, entry));
          found != sizes.end() && found->second == entry.size)
        stored_[entry.object] = {entry.size, entry.sha256};
    }
  }

  bool TryToCopy(bool last_attempt) {
    try {
      Copy();
      return true;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound) throw;
      if (last_attempt)
        throw Error(error.code(), error.what(), Hint{"`tarn verify` lists what the lake lacks"});
      return false;
    }
  }

  void Copy() {
    const auto lease = live_.catalog().leases().Take();
    const Micros began = Now();
    listing_ = {.lake = identity_, .time = FormatTime(began)};
    const CatalogCopy copy(live_, state_.config.query.scratch_folder);
    catalog::CopyToFile(live_.catalog(), copy.file());
    {
      const catalog::Warehouse lake = copy.Open();
      ListTableFiles(lake, cancel_, [&](const std::vector<Holding>& files) { Add(files); });
      Add(ListRawFiles(lake, began));
      Add(ListUsersFiles(lake, state_.folder, {scratch_folder(), location_}));
      for (const std::string& folder : OwnFolders(lake)) {
        if (!catalog::Holds(catalog::RealLocation(disk_warehouse_), folder))
          listing_.folders.push_back(folder);
      }
      NoteOthersTables(lake.catalog());
    }
    // Closed, so that its log is in the file.
    listing_.entries.push_back(Store({.location = copy.file(), .version = NewUuid()}, kCatalogFile).value());
  }

  void Add(const std::vector<Holding>& files) {
    if (files.empty()) return;
    std::vector<std::optional<Entry>> entries(files.size());
    iceberg::ReadInParallel(storage::IsRemote(location_) ? location_ : files[0].location, files.size(),
                            [&](std::size_t i) { entries[i] = Store(files[i], PathOf(files[i])); });
    for (std::optional<Entry>& entry : entries) {
      if (entry) listing_.entries.push_back(std::move(*entry));
    }
  }

  std::string PathOf(const Holding& file) const {
    for (const std::string& warehouse : {disk_warehouse_, real_disk_warehouse_}) {
      if (catalog::Holds(warehouse, file.location))
        return "warehouse" + file.location.substr(warehouse.size());
    }
    return file.permissions != 0 ? fs::path(file.location).lexically_relative(state_.folder).native()
                                 : file.location;
  }

  /// Thread-safe. Empty if the file is gone, and was not needed.
  std::optional<Entry> Store(const Holding& file, const std::string& path) {
    if (cancel_ != nullptr) cancel_->ThrowIfCancelled();
    Entry entry{.path = path,
                .object = Sha256(path + '\n' + file.version),
                .permissions = file.permissions,
                .options = file.options};
    std::unique_lock lock(mutex_);
    if (!stored_.contains(entry.object)) {
      lock.unlock();
      const std::optional<Content> content = Write(file, ObjectOf(location_, entry));
      if (!content) return std::nullopt;
      lock.lock();
      stored_[entry.object] = *content;
      present_.insert(ObjectOf(location_, entry));
      ++report_.copied_files;
      report_.copied_bytes += content->size;
    }
    entry.size = stored_.at(entry.object).size;
    entry.sha256 = stored_.at(entry.object).sha256;
    return entry;
  }

  std::optional<Content> Write(const Holding& file, const std::string& object) const {
    if (!file.options.encryption.empty() && !storage::IsRemote(location_)) {
      throw Error(
          ErrorCode::kUsage,
          fmt::format("'{}' is of an encrypted database, and a backup on disk could not be", file.location),
          Hint{"back up to an s3:// location"});
    }
    const auto writer = store_->Create(object, {file.options.encryption, file.options.kms_key_id});
    Content content;
    try {
      content = ReadAndHash(*store_, file.location, writer.get(), cancel_);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound || file.needed) throw;
      return std::nullopt;
    }
    writer->Commit();
    return content;
  }

  void NoteOthersTables(catalog::Catalog& catalog) {
    std::vector<catalog::TableRecord> tables = upkeep::AllTables(catalog);
    std::erase_if(
        tables, [](const auto& table) { return table.managed() || table.kind == catalog::TableKind::kView; });
    report_.notes.clear();
    if (tables.empty()) return;
    report_.notes.push_back(
        fmt::format("it has the definitions but not the rows of {} that others keep, such as {}",
                    Counted(std::ssize(tables), "table"), tables[0].name.ToString()));
  }

  void RemoveUnlisted() {
    for (const Entry& entry : listing_.entries) present_.erase(ObjectOf(location_, entry));
    for (const std::string& object : present_) store_->Remove(object);
  }

  Lake::State& state_;
  const catalog::Warehouse& live_;
  /// Unlike the lake's, it does not take the lake's first folder for its present one.
  const std::shared_ptr<storage::ObjectStore> store_;
  const std::string location_;
  const std::string disk_warehouse_;
  const std::string real_disk_warehouse_ = catalog::RealLocation(disk_warehouse_);
  const CancelToken* cancel_;
  std::string identity_;
  Listing listing_;
  BackupReport report_;
  std::mutex mutex_;
  std::map<std::string, Content> stored_;  ///< By object.
  std::set<std::string> present_;          ///< The locations of all objects.
};

}  // namespace
}  // namespace lake::backup

BackupReport BackUp(const Lake& lake, const std::string& location, const CancelToken* cancel) {
  Lake::State& state = lake.state();
  BackupReport report;
  state.Act(lake.principal(), "backup", "", [&](policy::Guard& guard) {
    if (!guard.is_owner()) throw Error(ErrorCode::kPermissionDenied, "only the lake's owner can back it up");
    lake::backup::Backup backup(state, location, cancel);
    state.RecordStart(guard);
    report = backup.Run();
  });
  return report;
}

}  // namespace tarn
