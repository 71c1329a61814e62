#include "upkeep/vacuum.h"

#include <fmt/format.h>

#include <algorithm>

#include "iceberg/change_metadata.h"
#include "iceberg/parallel_reads.h"
#include "index/maintenance.h"
#include "storage/file_names.h"
#include "upkeep/expiry.h"
#include "upkeep/neighbours.h"
#include "upkeep/policy.h"
#include "upkeep/stray_versions.h"
#include "upkeep/waiting.h"
#include "upkeep/wording.h"

// No clock decides that a file is safe to remove. A file is listed; every lease held then ends, so its writer
// has committed it or never will; the table is loaded and does not refer to it; every lease held then ends
// too, so nobody reads a version that did. A file that is known to have been committed skips the first wait.

namespace tarn::upkeep {
namespace {

using iceberg::TableMetadata;
using iceberg::TableVersion;

void RequireEnabled(const catalog::TableName& name, const TableMetadata& table) {
  if (VacuumPolicy(table).enabled) return;
  throw Error(ErrorCode::kPermissionDenied,
              name.ToString() + " has the property gc.enabled = false, so none of its files may be removed",
              Hint{"set it to true, unless another table shares the files"});
}

TableVersion LoadManaged(const catalog::Warehouse& warehouse, const catalog::TableName& name) {
  if (const auto record = warehouse.catalog().FindTable(name)) catalog::RequireManaged(*record);
  std::optional<TableVersion> version = warehouse.Load(name);
  if (!version) throw Error(ErrorCode::kNotFound, "there is no table " + name.ToString());
  RequireEnabled(name, version->metadata);
  return std::move(*version);
}

/// Lists and manifests go last: if the run is cut short, they show the next one what has expired.
int RemovalRound(const UnusedFile& file) {
  if (file.is_manifest_list()) return 2;
  return file.path.ends_with(".avro") ? 1 : 0;
}

bool AnyHolds(const std::vector<std::string>& folders, const std::string& location) {
  return std::ranges::any_of(folders,
                             [&](const std::string& folder) { return catalog::Holds(folder, location); });
}

class VacuumRun {
 public:
  VacuumRun(const catalog::Warehouse& warehouse, const VacuumRequest& request)
      : warehouse_(warehouse),
        request_(request),
        lease_(leases_.Take()),
        first_(LoadManaged(warehouse, request.table)),
        folder_(forms_.Of(first_.metadata.Resolve(first_.metadata.location))),
        reachable_(store_, forms_, folder_, request.cancel) {}

  VacuumReport Run() {
    Waiting waiting(store_, leases_, folder_);
    // A table that lacks a file keeps its old snapshots too, since they may be what is left of it.
    TableVersion planned = first_;
    const Expiry expiry = request_.purge ? Expiry() : ExpireHistory(planned.metadata);
    Survey(planned.metadata);
    RequireNoOtherWriter();
    Note(expiry);
    if (expiry.changed && !request_.dry_run) CommitExpiry();

    const Micros settled = SettledTime();
    const TableVersion now = request_.dry_run ? std::move(planned) : Reload();
    DropReachable(now);
    FindExpired(store_, forms_, folder_, first_, now, request_.purge, files_, request_.cancel);
    waiting.Resume(files_);
    DropDoubtfulOrphans(now.metadata);
    DropNeighbours();
    // An erasure has stricter needs, and sees to the index itself.
    if (has_index_ && !request_.purge) PruneIndex(now.metadata, settled);
    lease_.reset();

    if (!request_.dry_run) {
      Wait(waiting);
      waiting.Store(files_, first_.metadata.write_options);
      report_.files_waiting = static_cast<std::int64_t>(
          std::erase_if(files_, [](const UnusedFile& file) { return file.need != Need::kNone; }));
      Remove();
    }
    report_.files_removed += std::ssize(files_);
    for (const UnusedFile& file : files_) report_.bytes_removed += file.size;
    return report_;
  }

 private:
  void CheckCancelled() const {
    if (request_.cancel != nullptr) request_.cancel->ThrowIfCancelled();
  }

  std::string Location(const UnusedFile& file) const { return folder_ + "/" + file.path; }

  void RequireSameTable(const TableMetadata& table) const {
    if (table.uuid == first_.metadata.uuid && table.location == first_.metadata.location) return;
    throw Error(ErrorCode::kCommitConflict, request_.table.ToString() + " was replaced meanwhile");
  }

  TableVersion Reload() const {
    TableVersion version = LoadManaged(warehouse_, request_.table);
    RequireSameTable(version.metadata);
    return version;
  }

  /// Otherwise the folder that is listed might be another than the one that the table writes to.
  void RequirePlainLocation() {
    const std::string written = first_.metadata.Resolve(first_.metadata.location);
    const bool plain = storage::IsRemote(written) ? catalog::RealLocation(written) == folder_
                                                  : folder_ != "/" && forms_.Of(folder_) == folder_;
    if (!plain)
      throw Error(ErrorCode::kUnsupported,
                  "the table's location, '" + written + "', cannot be cleaned safely");
  }

  void Survey(const TableMetadata& kept) {
    RequirePlainLocation();
    try {
      reachable_.AddSnapshots(kept);
      store_.Walk(folder_, [&](const storage::ObjectInfo& object) {
        CheckCancelled();
        // What is listed on disk is in normal form already.
        const std::string normal = storage::IsRemote(folder_) ? forms_.Of(object.location) : object.location;
        if (reachable_.See(normal, object.size) || normal != object.location ||
            !normal.starts_with(folder_ + "/"))
          return;
        std::string path = normal.substr(folder_.size() + 1);
        if (path.starts_with("index/") && index::IsIndexObject(path)) {
          has_index_ = true;
        } else if (path != kWaitingPath && path != "metadata/version-hint.text") {
          files_.push_back({std::move(path), object.size, object.modified});
        }
      });
      reachable_.RequireAllSeen(kept);
    } catch (const Error& error) {
      if (!IsLoss(error)) throw;
      throw Error(
          ErrorCode::kCorrupt,
          fmt::format("{} is damaged, so nothing was removed: {}", request_.table.ToString(), error.what()),
          Hint{"`tarn verify` lists all that is wrong with it"});
    }
  }

  /// All that such a writer has added would look unused, and much of it expired.
  void RequireNoOtherWriter() {
    const std::vector<std::string> folders = SweptFolders(first_.metadata);
    std::set<std::string> listed;
    for (const UnusedFile& file : files_) {
      if (IsMetadataFile(file.path) && AnyHolds(folders, Location(file))) listed.insert(Location(file));
    }
    const std::vector<StrayVersion> strays =
        FindStrayVersions(store_, forms_, Reload(), std::move(listed), request_.cancel);
    if (strays.empty()) return;
    throw Error(ErrorCode::kCommitConflict,
                fmt::format("nothing was removed from {}, because '{}' is {}", request_.table.ToString(),
                            strays.back().location, strays.back().what),
                Hint{"another engine or a copy of this lake writes there, or the catalog is an old backup; "
                     "if that work is not wanted, remove its metadata files, which `tarn verify` lists"});
  }

  void Note(const Expiry& expiry) {
    report_.snapshots_expired = expiry.snapshots;
    report_.refs_expired = expiry.refs;
  }

  void CommitExpiry() {
    iceberg::ChangeMetadata change(store_, [&](TableMetadata& table) {
      RequireSameTable(table);
      RequireEnabled(request_.table, table);
      const Expiry expiry = ExpireHistory(table);
      Note(expiry);
      // With no lease but ours, every writer from now on starts from this version or a later one.
      if (expiry.snapshots > 0 && leases_.Live().size() == 1) DropUnusedDefinitions(store_, table);
      return expiry.changed;
    });
    static_cast<void>(warehouse_.Commit({{request_.table, &change}}));
  }

  void DropReachable(const TableVersion& version) {
    reachable_.AddVersion(version);
    std::erase_if(files_, [&](const UnusedFile& file) { return reachable_.Contains(Location(file)); });
  }

  /// Where the table's own files go. People may keep anything beside these folders.
  std::vector<std::string> SweptFolders(const TableMetadata& table) {
    std::vector<std::string> folders = {folder_ + "/data", folder_ + "/metadata"};
    if (table.properties.contains("write.data.path")) {
      std::string data = forms_.Of(table.Resolve(table.Property("write.data.path", "")));
      if (data != folder_ && catalog::Holds(folder_, data)) folders.push_back(std::move(data));
    }
    return folders;
  }

  /// Programs that hold no lease may write in the table's folders.
  void DropDoubtfulOrphans(const TableMetadata& table) {
    const std::vector<std::string> folders = SweptFolders(table);
    const std::int64_t age_ms = request_.purge ? 0 : VacuumPolicy(table).orphan_age_ms;
    const std::int64_t now_ms = Now() / kMicrosPerMilli;
    std::erase_if(files_, [&](const UnusedFile& file) {
      if (file.need != Need::kWriter) return false;
      const bool unfinished = storage::IsUnfinishedFile(file.path);
      if (!unfinished && !AnyHolds(folders, Location(file))) {
        ++report_.files_beside;
        return true;
      }
      const bool young = age_ms > 0 && now_ms - (file.modified / kMicrosPerMilli) < age_ms;
      report_.files_too_young += young ? 1 : 0;
      return young;
    });
  }

  void DropNeighbours() {
    if (files_.empty()) return;
    const std::vector<std::string> theirs =
        FindNeighbours(warehouse_, forms_, first_.metadata.uuid, folder_, reachable_);
    std::erase_if(files_, [&](const UnusedFile& file) {
      const std::string location = Location(file);
      return reachable_.Contains(location) || AnyHolds(theirs, location);
    });
  }

  /// Files that were indexed before it have been committed by now, or never will be. If that is wrong of one,
  /// it is only scanned until it is indexed again, so a clock will do.
  Micros SettledTime() const {
    const Micros now = Now();
    return leases_.Live().size() == 1 ? now : now - kMicrosPerHour;
  }

  /// No reader needs to be waited for, since it scans a file that has lost its entry.
  void PruneIndex(const TableMetadata& table, Micros settled) {
    const index::Forgotten forgotten = index::KeepOnly(store_, table, index::FilesOfSnapshots(store_, table),
                                                       settled, request_.dry_run, request_.cancel);
    report_.files_removed += forgotten.objects_removed;
    report_.bytes_removed += forgotten.bytes_freed;
  }

  void Wait(Waiting& waiting) {
    const auto deadline = std::chrono::steady_clock::now() + request_.patience;
    while (waiting.Advance(files_, deadline, request_.cancel)) {
      const auto lease = leases_.Take();
      DropReachable(Reload());
      const auto writer_ended = [](const UnusedFile& file) {
        return file.need == Need::kReader && !file.wait;
      };
      if (std::ranges::any_of(files_, writer_ended)) DropNeighbours();
    }
  }

  void Remove() const {
    for (const int round : {0, 1, 2}) {
      iceberg::ReadInParallel(folder_, files_.size(), [&](std::size_t i) {
        CheckCancelled();
        if (RemovalRound(files_[i]) == round) store_.Remove(Location(files_[i]));
      });
    }
  }

  const catalog::Warehouse& warehouse_;
  const VacuumRequest& request_;
  storage::ObjectStore& store_ = warehouse_.store();
  catalog::Leases& leases_ = warehouse_.catalog().leases();
  NormalForms forms_{store_};
  std::unique_ptr<catalog::Lease> lease_;
  const TableVersion first_;
  const std::string folder_;
  Reachable reachable_;
  UnusedFiles files_;
  bool has_index_ = false;
  VacuumReport report_;
};

}  // namespace

VacuumReport Vacuum(const catalog::Warehouse& warehouse, const VacuumRequest& request) {
  return VacuumRun(warehouse, request).Run();
}

std::string DescribeRemoval(const VacuumReport& report, bool dry_run) {
  return fmt::format(
      "{} {}{} and {} {} ({})", dry_run ? "expire" : "expired", Counted(report.snapshots_expired, "snapshot"),
      report.refs_expired > 0 ? ", with " + Counted(report.refs_expired, "ref") + "," : "",
      dry_run ? "remove" : "removed", Counted(report.files_removed, "file"), Bytes(report.bytes_removed));
}

std::string DescribeWaiting(const VacuumReport& report) {
  return fmt::format(
      "left {} for the next run, because statements or ingests that may need them are still running",
      Counted(report.files_waiting, "file"));
}

}  // namespace tarn::upkeep
