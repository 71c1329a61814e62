#include "upkeep/retention.h"

#include <algorithm>
#include <mutex>
#include <unordered_set>

#include "iceberg/change_files.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/parallel_reads.h"
#include "iceberg/pruning.h"
#include "upkeep/policy.h"

namespace tarn::upkeep {

using iceberg::Predicate;
using Op = Predicate::Op;

RetentionPlan PlanRetention(storage::ObjectStore& store, const iceberg::TableMetadata& table, Micros now) {
  const std::optional<RetentionPolicy> policy = RetentionPolicyOf(table);
  const iceberg::Snapshot* snapshot = table.current_snapshot();
  // Longer ago than the year 1, and further on the arithmetic would overflow.
  constexpr std::int64_t kMaxDays = 1'000'000;
  if (!policy || snapshot == nullptr || policy->days > kMaxDays) return {};

  RetentionPlan plan{.cutoff =
                         FloorDiv(now - (policy->days * kMicrosPerDay), kMicrosPerSecond) * kMicrosPerSecond};
  const int id = policy->field_id;
  // A date is too old only when all of its day is.
  const bool is_date = table.schema().FindById(id)->type.id == iceberg::TypeId::kDate;
  const iceberg::Literal cutoff = is_date ? FloorDiv(plan.cutoff, kMicrosPerDay) : plan.cutoff;
  const Predicate too_old{Op::kLess, id, {cutoff}};
  const Predicate to_keep{.op = Op::kOr, .children = {{Op::kGreaterEqual, id, {cutoff}}, {Op::kIsNull, id}}};
  const iceberg::Pruner old_rows(table, too_old);
  const iceberg::Pruner kept_rows(table, to_keep);

  std::vector<iceberg::ManifestFile> manifests = ReadManifestList(store, table, *snapshot);
  std::erase_if(manifests, [&](const auto& manifest) {
    return manifest.holds_deletes || !old_rows.MightMatch(manifest);
  });
  std::mutex mutex;
  std::unordered_set<std::string> proven;
  iceberg::ReadInParallel(table.location, manifests.size(), [&](std::size_t i) {
    ReadManifest(store, table, manifests[i], {.field_ids = {id}}, [&](iceberg::ManifestEntry& entry) {
      if (entry.status == iceberg::EntryStatus::kDeleted || kept_rows.MightMatch(entry.file)) return;
      const std::scoped_lock lock(mutex);
      proven.insert(std::move(entry.file.location));
    });
  });
  if (proven.empty()) return plan;
  plan.files = PlanScan(store, table, *snapshot, too_old).tasks;
  std::erase_if(plan.files,
                [&](const iceberg::ScanTask& task) { return !proven.contains(task.file.location); });
  return plan;
}

RetentionPlan ApplyRetention(const catalog::Warehouse& warehouse, const catalog::TableName& name,
                             Micros now) {
  constexpr int kAttempts = 5;
  for (int attempt = 1;; ++attempt) {
    const std::optional<iceberg::TableVersion> version = warehouse.Load(name);
    if (!version) return {};
    RetentionPlan plan = PlanRetention(warehouse.store(), version->metadata, now);
    if (plan.files.empty()) return plan;
    iceberg::ChangeFiles change(warehouse.store(), version->metadata, iceberg::Operation::kDelete);
    for (const iceberg::ScanTask& task : plan.files) change.Remove(task);
    change.DropIdleDeletes();
    try {
      static_cast<void>(warehouse.Commit({{name, &change}}));
      return plan;
    } catch (const Error& error) {
      // Another writer has rewritten one of the files, perhaps together with younger rows.
      if (error.code() != ErrorCode::kCommitConflict || attempt == kAttempts) throw;
    }
  }
}

}  // namespace tarn::upkeep
