#include "upkeep/maintain.h"

#include <fmt/format.h>

#include <set>

#include "iceberg/manifest_list.h"
#include "index/fields.h"
#include "upkeep/compaction.h"
#include "upkeep/index_care.h"
#include "upkeep/manifests.h"
#include "upkeep/packing.h"
#include "upkeep/policy.h"
#include "upkeep/reachable.h"
#include "upkeep/retention.h"
#include "upkeep/tiering.h"
#include "upkeep/vacuum.h"
#include "upkeep/wording.h"

namespace tarn::upkeep {
namespace {

using iceberg::ScanTask;
using iceberg::TableMetadata;

class Maintenance {
 public:
  Maintenance(const catalog::Warehouse& warehouse, const Workshop& workshop,
              const MaintenanceRequest& request)
      : warehouse_(warehouse), workshop_(workshop), request_(request) {}

  void Run(const catalog::TableRecord& record) {
    ++report_.tables;
    record_ = &record;
    past_retention_.clear();
    // In this order, each leaves less for those after it and nothing for those before.
    using Step = std::pair<const char*, void (Maintenance::*)()>;
    for (const auto& [name, step] : {Step{"load", &Maintenance::CheckLoads},
                                     {"retention", &Maintenance::Retain},
                                     {"compaction", &Maintenance::Pack},
                                     {"manifests", &Maintenance::SortManifests},
                                     {"cold-storage", &Maintenance::Cool},
                                     {"vacuum", &Maintenance::Clean},
                                     {"index", &Maintenance::Index}}) {
      if (request_.cancel != nullptr) request_.cancel->ThrowIfCancelled();
      task_ = name;
      try {
        (this->*step)();
      } catch (const Error& error) {
        if (error.code() == ErrorCode::kCancelled) throw;
        if (!StillExists()) return;
        Tell(TaskStatus::kFailed, 0, error.what());
        // The old snapshots of a damaged table may be what is left of it.
        if (IsLoss(error) || step == &Maintenance::CheckLoads) return;
      }
    }
  }

  MaintenanceReport TakeReport() { return std::move(report_); }

 private:
  const catalog::TableName& name() const { return record_->name; }
  std::unique_ptr<catalog::Lease> Lease() const { return warehouse_.catalog().leases().Take(); }
  const char* Verb(const char* due, const char* done) const { return request_.dry_run ? due : done; }

  bool StillExists() const {
    const std::optional<catalog::TableRecord> now = warehouse_.catalog().FindTable(name());
    return now && now->uuid == record_->uuid;
  }

  TableMetadata Load() const {
    std::optional<iceberg::TableVersion> version = warehouse_.Load(name());
    if (!version || version->metadata.uuid != record_->uuid)
      throw Error(ErrorCode::kNotFound, "there is no table " + name().ToString());
    return std::move(version->metadata);
  }

  void Tell(TaskStatus status, std::int64_t files, std::string detail) {
    if (status == TaskStatus::kDone && request_.dry_run) status = TaskStatus::kDue;
    report_.tasks.push_back({name().ToString(), task_, status, files, std::move(detail)});
    if (request_.on_task) request_.on_task(report_.tasks.back());
  }

  void CheckLoads() { Load(); }

  void Retain() {
    const auto lease = Lease();
    const RetentionPlan plan = request_.dry_run ? PlanRetention(warehouse_.store(), Load(), Now())
                                                : ApplyRetention(warehouse_, name(), Now());
    if (plan.files.empty()) return;
    std::int64_t bytes = 0;
    for (const ScanTask& task : plan.files) {
      bytes += task.file.size;
      if (request_.dry_run) past_retention_.insert(task.file.location);
    }
    Tell(TaskStatus::kDone, std::ssize(plan.files),
         fmt::format("{} {} ({}) from before {}", Verb("drop", "dropped"),
                     Counted(std::ssize(plan.files), "file"), Bytes(bytes), FormatTime(plan.cutoff)));
  }

  void Pack() {
    const auto lease = Lease();
    const TableMetadata table = Load();
    std::vector<ScanTask> files = CurrentFiles(warehouse_.store(), table);
    std::erase_if(files, [&](const ScanTask& task) { return past_retention_.contains(task.file.location); });
    DuePacking due = FindDuePacking(table, std::move(files), Now());
    if (due.groups.empty()) return;
    if (request_.dry_run) return TellOfPacking(Foresee(due));
    due.groups.clear();
    TellOfPacking(Compact(
        warehouse_, workshop_.database(),
        {.table = name(),
         .eligible = [&](const ScanTask& task) { return !due.held_back.contains(task.file.location); },
         .cancel = request_.cancel}));
    // Without the rows that were deleted, a file may now prove to be all too old.
    task_ = "retention";
    Retain();
  }

  static CompactionReport Foresee(const DuePacking& due) {
    CompactionReport report;
    std::set<std::pair<int, std::string>> partitions;
    std::set<std::string_view> deletes;
    for (const std::vector<ScanTask>& group : due.groups) {
      report.files_removed += std::ssize(group);
      for (const ScanTask& task : group) {
        partitions.emplace(task.file.spec_id, iceberg::KeyOf(task.file.partition));
        for (const auto& file : task.deletes) deletes.insert(file->file.location);
      }
    }
    report.partitions = std::ssize(partitions);
    report.delete_files_folded = std::ssize(deletes);
    return report;
  }

  void TellOfPacking(const CompactionReport& report) {
    if (report.files_removed > 0) {
      std::string detail =
          fmt::format("{} {} in {}", Verb("rewrite", "rewrote"), Counted(report.files_removed, "file"),
                      Counted(report.partitions, "partition"));
      if (!request_.dry_run) detail += " into " + FormatCount(report.files_added);
      if (report.delete_files_folded > 0)
        detail += ", folding in " + Counted(report.delete_files_folded, "delete file");
      Tell(TaskStatus::kDone, report.files_removed, std::move(detail));
    }
    if (report.partitions_skipped > 0) {
      Tell(TaskStatus::kSkipped, 0,
           "left " + Counted(report.partitions_skipped, "partition") + " that other writers kept changing");
    }
  }

  void SortManifests() {
    const auto lease = Lease();
    const TableMetadata table = Load();
    if (table.current_snapshot() == nullptr) return;
    const ManifestPlan plan =
        PlanManifests(table, ReadManifestList(warehouse_.store(), table, *table.current_snapshot()));
    if (!plan.due()) return;
    if (request_.dry_run) {
      return Tell(
          TaskStatus::kDone, plan.rewritten,
          fmt::format("rewrite {} of {}", FormatCount(plan.rewritten), Counted(plan.manifests, "manifest")));
    }
    const ManifestReport report =
        RewriteManifests(warehouse_, name(), request_.cancel, workshop_.scratch_folder);
    if (report.manifests_rewritten == 0) return;
    Tell(TaskStatus::kDone, report.manifests_rewritten,
         fmt::format("rewrote {} of {}, which leaves {}", FormatCount(report.manifests_rewritten),
                     Counted(report.manifests_before, "manifest"), FormatCount(report.manifests_after)));
  }

  void Cool() {
    const auto lease = Lease();
    const auto tier = request_.dry_run ? PlanColdStorage : MoveToColdStorage;
    const TieringReport report = tier(warehouse_, name(), Now(), request_.cancel);
    if (report.files_moved > 0) {
      Tell(TaskStatus::kDone, report.files_moved,
           fmt::format("{} {} ({}) to {}", Verb("move", "moved"), Counted(report.files_moved, "file"),
                       Bytes(report.bytes_moved), report.storage_class));
    }
    if (!report.note.empty()) Tell(TaskStatus::kSkipped, 0, report.note);
  }

  void Clean() {
    if (!VacuumPolicy(Load()).enabled) return;
    const VacuumReport report = Vacuum(
        warehouse_,
        {.table = name(), .dry_run = request_.dry_run, .patience = patience_, .cancel = request_.cancel});
    if (report.snapshots_expired + report.refs_expired + report.files_removed > 0)
      Tell(TaskStatus::kDone, report.files_removed, DescribeRemoval(report, request_.dry_run));
    if (report.files_waiting == 0) return;
    Tell(TaskStatus::kSkipped, report.files_waiting, DescribeWaiting(report));
    patience_ = {};  // What outlasted one wait would outlast one for each table.
  }

  void Index() {
    const auto lease = Lease();
    const TableMetadata table = Load();
    if (!index::IsIndexed(table)) return;
    storage::ObjectStore& store = warehouse_.store();
    const index::Depth depth = RoutineDepth(store, table);
    const index::Updated updated = request_.dry_run
                                       ? upkeep::Foresee(index::Check(store, table, depth, request_.cancel))
                                       : index::Update(store, table, depth, request_.cancel);
    if (std::string detail = DescribeUpdate(updated, request_.dry_run); !detail.empty())
      Tell(TaskStatus::kDone, updated.files_indexed, std::move(detail));
    if (updated.files_left > 0) Tell(TaskStatus::kSkipped, updated.files_left, DescribeFilesLeft(updated));
  }

  const catalog::Warehouse& warehouse_;
  const Workshop& workshop_;
  const MaintenanceRequest& request_;
  MaintenanceReport report_;
  std::chrono::milliseconds patience_ = VacuumRequest().patience;

  const catalog::TableRecord* record_ = nullptr;
  const char* task_ = "";
  std::set<std::string> past_retention_;  ///< The files that a dry run would have dropped by now.
};

}  // namespace

MaintenanceReport Maintain(const catalog::Warehouse& warehouse,
                           const std::vector<catalog::TableRecord>& tables, const Workshop& workshop,
                           const MaintenanceRequest& request) {
  Maintenance maintenance(warehouse, workshop, request);
  for (const catalog::TableRecord& table : tables) maintenance.Run(table);
  return maintenance.TakeReport();
}

}  // namespace tarn::upkeep
