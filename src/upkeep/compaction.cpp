#include "upkeep/compaction.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "iceberg/change_files.h"
#include "upkeep/compaction_rewriter.h"

namespace tarn::upkeep {
namespace {

using iceberg::ScanTask;
using Group = std::vector<ScanTask>;
using Clock = std::chrono::steady_clock;

constexpr int kMostPasses = 8;
/// A commit for each partition would cost more than the rewriting of small ones. After a lost race, less is
/// put at stake.
constexpr auto kCommitInterval = std::chrono::milliseconds(10000);

/// One run over a table. Each pass plans afresh what earlier passes did not get done.
class Compaction {
 public:
  Compaction(const catalog::Warehouse& warehouse, engine::Database& database,
             const CompactionRequest& request)
      : warehouse_(warehouse), request_(request), rewriter_(database, warehouse.store(), request) {}

  CompactionReport Run() {
    for (int pass = 0; pass < kMostPasses; ++pass) {
      report_.partitions_skipped = 0;
      if (!Pass(Load(), kCommitInterval / (1 << (2 * pass)))) break;
    }
    report_.partitions = std::ssize(done_);
    report_.bytes_read = rewriter_.bytes_read();
    return report_;
  }

 private:
  iceberg::TableMetadata Load() const {
    const auto record = warehouse_.catalog().FindTable(request_.table);
    if (record) catalog::RequireManaged(*record);
    std::optional<iceberg::TableVersion> version = warehouse_.Load(request_.table);
    if (!version) throw Error(ErrorCode::kNotFound, "there is no table " + request_.table.ToString());
    return std::move(version->metadata);
  }

  static std::pair<int, std::string> PartitionOf(const iceberg::DataFile& file) {
    return {file.spec_id, iceberg::KeyOf(file.partition)};
  }

  /// True if it left work for another pass.
  bool Pass(const iceberg::TableMetadata& table, Clock::duration interval) {
    rewriter_.Check(table);
    if (table.current_snapshot() == nullptr) return false;
    iceberg::ScanPlan plan =
        iceberg::PlanScan(warehouse_.store(), table, *table.current_snapshot(), request_.filter);
    if (report_.files_total == 0) report_.files_total = plan.files_total;
    Group tasks = std::move(plan.tasks);
    std::erase_if(tasks, [&](const ScanTask& task) {
      const auto partition = PartitionOf(task.file);
      return task.file.spec_id == table.default_spec_id && done_.contains(partition) &&
             !lost_.contains(partition);
    });
    if (request_.eligible) std::erase_if(tasks, std::not_fn(request_.eligible));
    std::vector<Group> groups = request_.layout == Layout::kBinPack ? PlanBinPacking(table, std::move(tasks))
                                                                    : ByPartition(table, std::move(tasks));
    // Files of an earlier spec move first, so that they are then packed with their new neighbours.
    const auto current = [&](const Group& group) { return group[0].file.spec_id == table.default_spec_id; };
    const bool moving = !groups.empty() && !current(groups[0]);
    if (moving) std::erase_if(groups, current);
    for (const Group& group : groups) lost_.erase(PartitionOf(group[0].file));

    index::IndexWriter index(warehouse_.store(), table);
    auto next = groups.begin();
    do {
      iceberg::ChangeFiles change(warehouse_.store(), table, iceberg::Operation::kReplace);
      const auto first = next;
      std::int64_t added = 0;
      for (const auto until = Clock::now() + interval;
           next != groups.end() && (next == first || Clock::now() < until); ++next) {
        added += rewriter_.Rewrite(table, *next, change, index);
        for (const ScanTask& task : *next) change.Remove(task);
      }
      if (next == groups.end()) change.DropIdleDeletes();
      index.Flush();
      Commit(change, {first, next}, added);
    } while (next != groups.end());
    return moving || report_.partitions_skipped > 0;
  }

  void Commit(iceberg::ChangeFiles& change, std::span<const Group> groups, std::int64_t added) {
    try {
      static_cast<void>(warehouse_.Commit({{request_.table, &change}}));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCommitConflict) throw;
      report_.partitions_skipped += std::ssize(groups);
      for (const Group& group : groups) lost_.insert(PartitionOf(group[0].file));
      return;
    }
    report_.files_added += added;
    for (const Group& group : groups) {
      for (const ScanTask& task : group) {
        done_.insert(PartitionOf(task.file));
        for (const auto& deletes : task.deletes) folded_.insert(deletes->file.location);
      }
      report_.files_removed += std::ssize(group);
    }
    report_.delete_files_folded = std::ssize(folded_);
  }

  const catalog::Warehouse& warehouse_;
  const CompactionRequest& request_;
  Rewriter rewriter_;
  std::set<std::pair<int, std::string>> done_;
  std::set<std::pair<int, std::string>> lost_;  ///< A large partition goes in pieces, and may be in both.
  std::set<std::string> folded_;
  CompactionReport report_;
};

}  // namespace

CompactionReport Compact(const catalog::Warehouse& warehouse, engine::Database& database,
                         const CompactionRequest& request) {
  return Compaction(warehouse, database, request).Run();
}

}  // namespace tarn::upkeep
