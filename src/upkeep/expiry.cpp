#include "upkeep/expiry.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/time.h"
#include "iceberg/ancestry.h"
#include "iceberg/manifest_list.h"
#include "iceberg/pins.h"
#include "upkeep/policy.h"

namespace tarn::upkeep {
namespace {

using iceberg::Snapshot;
using iceberg::TableMetadata;
using Ids = std::set<std::int64_t>;

class History {
 public:
  explicit History(const TableMetadata& table) : now_ms_(Now() / kMicrosPerMilli) {
    for (const Snapshot& snapshot : table.snapshots) by_id_[snapshot.id] = &snapshot;
  }

  const Snapshot* Find(std::int64_t id) const {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : found->second;
  }

  /// Quick commits are dated a little ahead of the clock, and an age of 0 means them too.
  bool IsOlder(const Snapshot& snapshot, std::int64_t age_ms) const {
    return age_ms <= 0 || snapshot.timestamp_ms < now_ms_ - age_ms;
  }

 private:
  std::int64_t now_ms_;
  std::map<std::int64_t, const Snapshot*> by_id_;
};

Ids KeptByAgeAndCount(const TableMetadata& table, const History& history, const VacuumPolicy& policy) {
  Ids kept;
  Ids on_branches;
  for (const auto& [name, ref] : table.refs) {
    if (ref.type != "branch") continue;
    const std::int64_t age_ms = RetentionOf(ref, "max-snapshot-age-ms").value_or(policy.snapshot_age_ms);
    std::int64_t still_wanted = RetentionOf(ref, "min-snapshots-to-keep").value_or(policy.min_snapshots);
    bool keeping = true;
    for (const Snapshot* snapshot : AncestryOf(table, ref.snapshot_id, std::nullopt).snapshots) {
      keeping = keeping && (still_wanted > 0 || !history.IsOlder(*snapshot, age_ms));
      if (still_wanted > 0) --still_wanted;
      if (keeping) kept.insert(snapshot->id);
      on_branches.insert(snapshot->id);
    }
  }
  // Such as those that a rollback left behind, which it may be asked to return to.
  for (const Snapshot& snapshot : table.snapshots) {
    if (!on_branches.contains(snapshot.id) && !history.IsOlder(snapshot, policy.snapshot_age_ms))
      kept.insert(snapshot.id);
  }
  return kept;
}

/// As the table's next commit would.
void ApplyCap(const TableMetadata& table, Ids& kept) {
  const std::int64_t cap = table.NumberProperty("tarn.snapshots.max", std::ssize(table.snapshots));
  if (cap < 1 || cap >= std::ssize(table.snapshots)) return;
  std::vector<const Snapshot*> by_sequence;
  by_sequence.reserve(table.snapshots.size());
  for (const Snapshot& snapshot : table.snapshots) by_sequence.push_back(&snapshot);
  std::ranges::stable_sort(by_sequence, {}, &Snapshot::sequence_number);
  for (const Snapshot* snapshot : std::span(by_sequence.begin(), by_sequence.end() - cap))
    kept.erase(snapshot->id);
}

template <typename Definition>
void KeepOnly(std::set<int> used, std::vector<Definition>& definitions) {
  used.insert(std::ranges::max(definitions, {}, &Definition::id).id);
  std::erase_if(definitions, [&](const Definition& definition) { return !used.contains(definition.id); });
}

}  // namespace

Expiry ExpireHistory(TableMetadata& table) {
  const VacuumPolicy policy(table);
  const History history(table);
  Expiry expiry;
  expiry.refs = static_cast<std::int64_t>(std::erase_if(table.refs, [&](const auto& named) {
    const Snapshot* snapshot = history.Find(named.second.snapshot_id);
    return named.first != "main" && snapshot != nullptr &&
           history.IsOlder(*snapshot,
                           RetentionOf(named.second, "max-ref-age-ms").value_or(policy.ref_age_ms));
  }));

  expiry.refs += DropLapsedPins(table);
  Ids kept = KeptByAgeAndCount(table, history, policy);
  ApplyCap(table, kept);
  kept.merge(PinnedSnapshots(table));
  for (const auto& [name, ref] : table.refs) kept.insert(ref.snapshot_id);
  if (table.current_snapshot_id) kept.insert(*table.current_snapshot_id);
  expiry.snapshots = static_cast<std::int64_t>(
      std::erase_if(table.snapshots, [&](const Snapshot& snapshot) { return !kept.contains(snapshot.id); }));

  expiry.changed =
      expiry.refs > 0 || expiry.snapshots > 0 || std::ssize(table.metadata_log) > policy.metadata_files;
  if (!expiry.changed) return expiry;

  // A log with a gap would give time travel the wrong snapshot, so all before the gap goes too.
  auto& log = table.snapshot_log;
  const auto gap = std::find_if(log.rbegin(), log.rend(),
                                [&](const auto& entry) { return !kept.contains(entry.snapshot_id); });
  log.erase(log.begin(), gap.base());
  // Writing the version adds the one before it.
  auto& files = table.metadata_log;
  files.erase(files.begin(), files.end() - std::min(policy.metadata_files - 1, std::ssize(files)));
  return expiry;
}

void DropUnusedDefinitions(storage::ObjectStore& store, TableMetadata& table) {
  if (table.specs.size() == 1 && table.schemas.size() == 1) return;
  std::set<int> specs = {table.default_spec_id};
  std::set<int> schemas = {table.current_schema_id};
  bool any_schema_may_be_needed = false;
  for (const Snapshot& snapshot : table.snapshots) {
    const auto equality_deletes = snapshot.summary.find("total-equality-deletes");
    const bool only_positions = equality_deletes != snapshot.summary.end() && equality_deletes->second == "0";
    for (const iceberg::ManifestFile& manifest : ReadManifestList(store, table, snapshot)) {
      specs.insert(manifest.spec_id);
      // Equality deletes go on comparing a column that has been dropped.
      if (manifest.holds_deletes && !only_positions) any_schema_may_be_needed = true;
    }
    if (!snapshot.schema_id) any_schema_may_be_needed = true;
    schemas.insert(snapshot.schema_id.value_or(table.current_schema_id));
  }
  KeepOnly(std::move(specs), table.specs);
  if (any_schema_may_be_needed) return;

  // The type of a partition value is that of its source column, dropped or not.
  for (const iceberg::PartitionSpec& spec : table.specs) {
    for (const iceberg::PartitionField& field : spec.fields) {
      const auto has_source = [&](const iceberg::Schema& schema) {
        return schema.FindById(field.source_id) != nullptr;
      };
      const auto last = std::find_if(table.schemas.rbegin(), table.schemas.rend(), has_source);
      if (last != table.schemas.rend()) schemas.insert(last->id);
    }
  }
  KeepOnly(std::move(schemas), table.schemas);
}

}  // namespace tarn::upkeep
