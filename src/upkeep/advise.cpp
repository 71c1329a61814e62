#include "upkeep/advise.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/sql_text.h"
#include "iceberg/columns.h"
#include "iceberg/manifest_list.h"
#include "index/fields.h"
#include "index/maintenance.h"
#include "upkeep/expiry.h"
#include "upkeep/manifests.h"
#include "upkeep/packing.h"
#include "upkeep/partition_advice.h"
#include "upkeep/policy.h"
#include "upkeep/wording.h"

namespace tarn::upkeep {
namespace {

using iceberg::ScanTask;
using iceberg::TransformKind;

constexpr std::int64_t kSurplusFiles = 4;
constexpr std::int64_t kManyDeleteFiles = 2;
constexpr std::int64_t kManyExpiredSnapshots = 10;
constexpr std::int64_t kManyIndexObjects = 8;
constexpr std::int64_t kEnoughSnapshots = 100;

std::string Term(const iceberg::PartitionField& field, const iceberg::Schema& schema) {
  iceberg::ColumnPath path = iceberg::PathOf(schema, field.source_id);
  std::ranges::transform(path, path.begin(), SqlIdentifier);
  std::string column = fmt::format("{}", fmt::join(path, "."));
  const iceberg::Transform& transform = field.transform;
  if (transform.kind == TransformKind::kIdentity) return column;
  if (transform.kind == TransformKind::kBucket) return fmt::format("bucket({}, {})", transform.width, column);
  if (transform.kind == TransformKind::kTruncate)
    return fmt::format("truncate({}, {})", transform.width, column);
  return fmt::format("{}({})", transform.Name(), column);
}

class Adviser {
 public:
  Adviser(storage::ObjectStore& store, const catalog::TableName& name, const iceberg::TableMetadata& table)
      : store_(store), name_(name), table_(table) {}

  std::vector<Advice> Run() && {
    if (table_.current_snapshot() == nullptr) return {};
    std::vector<ScanTask> files = CurrentFiles(store_, table_);
    if (!system_) OverPartitioning(files);
    const DuePacking due = FindDuePacking(table_, std::move(files), Now());
    SmallFiles(due);
    Deletes(due);
    Manifests();
    Snapshots();
    Index();
    return std::move(advice_);
  }

 private:
  void Add(const char* finding, std::string detail, std::string statement) {
    // Only we name the tables there, so a shell takes the name as it is.
    if (system_) statement = "tarn maintain " + name_.ToString();
    advice_.push_back({name_.ToString(), finding, std::move(detail), std::move(statement)});
  }

  std::string Optimize() const { return "OPTIMIZE " + quoted_ + " REWRITE DATA USING BIN_PACK"; }

  void OverPartitioning(const std::vector<ScanTask>& files) {
    const std::optional<CoarserPartitioning> coarser = FindCoarserPartitioning(table_, files);
    if (!coarser) return;
    std::vector<std::string> terms;
    for (const iceberg::PartitionField& field : coarser->fields)
      terms.push_back(Term(field, table_.schema()));
    Add("over-partitioning",
        fmt::format("{} hold {} each on average; this would leave {}",
                    Counted(coarser->partitions_before, "partition"),
                    Bytes(coarser->bytes / coarser->partitions_before),
                    FormatCount(coarser->partitions_after)),
        fmt::format("ALTER TABLE {} SET PARTITIONED BY ({}); {}", quoted_, fmt::join(terms, ", "),
                    Optimize()));
  }

  void SmallFiles(const DuePacking& due) {
    const std::int64_t target = std::max<std::int64_t>(1, TargetFileSize(table_));
    std::int64_t files = 0;
    std::int64_t bytes = 0;
    std::int64_t enough = 0;
    for (const std::vector<ScanTask>& group : due.groups) {
      // How files of an earlier partition spec will fall is not known.
      if (group.front().file.spec_id != table_.default_spec_id) continue;
      std::int64_t group_bytes = 0;
      for (const ScanTask& task : group) group_bytes += task.file.size;
      if ((group_bytes / target) + 1 >= std::ssize(group)) continue;
      files += std::ssize(group);
      bytes += group_bytes;
      enough += (group_bytes / target) + 1;
    }
    if (files - enough < kSurplusFiles) return;
    Add("small-files",
        fmt::format("{} of {} on average would fit in {}, at the target of {}", Counted(files, "file"),
                    Bytes(bytes / files), FormatCount(enough), Bytes(target)),
        Optimize());
  }

  void Deletes(const DuePacking& due) {
    std::set<std::string_view> delete_files;
    std::int64_t deletes = 0;
    std::int64_t files = 0;
    std::int64_t rows = 0;
    for (const std::vector<ScanTask>& group : due.groups) {
      for (const ScanTask& task : group) {
        if (task.deletes.empty()) continue;
        ++files;
        rows += task.file.record_count;
        for (const auto& file : task.deletes) {
          if (delete_files.insert(file->file.location).second) deletes += file->file.record_count;
        }
      }
    }
    if (files == 0 || (std::ssize(delete_files) < kManyDeleteFiles && deletes * 100 < rows)) return;
    Add("deletes",
        fmt::format("each scan applies {} in {} to {} of {}", Counted(deletes, "delete"),
                    Counted(std::ssize(delete_files), "delete file"), Counted(files, "data file"),
                    Counted(rows, "row")),
        Optimize());
  }

  void Manifests() {
    const ManifestPlan plan =
        PlanManifests(table_, ReadManifestList(store_, table_, *table_.current_snapshot()));
    if (!plan.due()) return;
    std::string detail = fmt::format("{} of {} are small or out of order", FormatCount(plan.rewritten),
                                     Counted(plan.manifests, "manifest"));
    if (plan.overlap > 1)
      detail += fmt::format("; finding one partition reads up to {}", FormatCount(plan.overlap));
    Add("manifests", std::move(detail), "OPTIMIZE " + quoted_ + " REWRITE MANIFESTS");
  }

  void Snapshots() {
    if (!VacuumPolicy(table_).enabled) return;
    iceberg::TableMetadata vacuumed = table_;
    const std::int64_t expired = ExpireHistory(vacuumed).snapshots;
    const std::string all = Counted(std::ssize(table_.snapshots), "snapshot");
    // A table with a cap of its own keeps as many as its owner wants.
    if (!table_.properties.contains("tarn.snapshots.max") &&
        std::ssize(vacuumed.snapshots) - std::ssize(vacuumed.refs) >= kEnoughSnapshots) {
      Add("snapshots",
          fmt::format(
              "every query and commit reads a list of {}; this ends time travel to all but the last {} and "
              "the tagged ones",
              all, kEnoughSnapshots),
          fmt::format("ALTER TABLE {0} SET TBLPROPERTIES ('tarn.snapshots.max' = '{1}'); VACUUM {0}", quoted_,
                      kEnoughSnapshots));
    } else if (expired >= kManyExpiredSnapshots) {
      Add("snapshots",
          fmt::format("{} of {} are past what the table asks to keep", FormatCount(expired), all),
          "VACUUM " + quoted_);
    }
  }

  void Index() {
    if (!index::IsIndexed(table_)) return;
    const index::Health health = index::Check(store_, table_, index::Depth::kDirectories);
    std::string detail;
    if (health.covered_files < health.files) {
      detail = fmt::format("every search scans {} of {} ({}), which the index does not cover",
                           FormatCount(health.files - health.covered_files), Counted(health.files, "file"),
                           Bytes(health.data_bytes - health.covered_bytes));
    } else if (!health.damaged.empty()) {
      detail = "the index has " + Counted(std::ssize(health.damaged), "damaged object");
    } else if (health.mergeable_objects >= kManyIndexObjects) {
      detail = fmt::format("every search opens {}, of which {} could be merged",
                           Counted(health.objects, "index object"), FormatCount(health.mergeable_objects));
    }
    if (!detail.empty()) Add("index", std::move(detail), "OPTIMIZE " + quoted_ + " REWRITE INDEX");
  }

  storage::ObjectStore& store_;
  const catalog::TableName& name_;
  const iceberg::TableMetadata& table_;
  const bool system_ = EqualsIgnoreCase(name_.database, "system");
  const std::string quoted_ = SqlIdentifier(name_.database) + "." + SqlIdentifier(name_.table);
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> Advise(const catalog::Warehouse& warehouse, const catalog::TableName& name) {
  const auto lease = warehouse.catalog().leases().Take();
  const std::optional<iceberg::TableVersion> version = warehouse.Load(name);
  return version ? Adviser(warehouse.store(), name, version->metadata).Run() : std::vector<Advice>();
}

}  // namespace tarn::upkeep
