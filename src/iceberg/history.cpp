#include "iceberg/history.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "iceberg/added_files.h"
#include "iceberg/ancestry.h"
#include "iceberg/holds.h"
#include "iceberg/pruning.h"
#include "iceberg/snapshot_properties.h"
#include "iceberg/touched_files.h"

namespace tarn::iceberg {

void RequireNoPhantoms(storage::ObjectStore& store, const TableMetadata& read, const TableMetadata& table,
                       const std::vector<ManifestFile>& manifests, Phantoms phantoms,
                       const Predicate& filter) {
  const Ancestry since = AncestryOf(table, table.current_snapshot_id, read.current_snapshot_id);
  const auto older = [&](const Snapshot* s) { return s->sequence_number <= read.last_sequence_number; };
  if (since.end == Ancestry::End::kMissed || std::ranges::any_of(since.snapshots, older))
    throw Error(ErrorCode::kCommitConflict, "the table was rolled back meanwhile");
  if (phantoms == Phantoms::kIgnored) return;

  const auto allowed = [&](const Snapshot* s) { return phantoms != Phantoms::kAll && Did(*s, "append"); };
  const auto harmless = [&](const Snapshot* s) {
    return allowed(s) || Did(*s, "replace") || Did(*s, "delete");
  };
  if (since.end == Ancestry::End::kReached && std::ranges::all_of(since.snapshots, harmless)) return;

  // A compaction's files count as new from here on, because it may have taken in the rows in question.
  const Pruner pruner(table, filter);
  for (const ManifestFile& manifest : manifests) {
    if (manifest.holds_deletes || manifest.sequence_number <= read.last_sequence_number) continue;
    if (!pruner.MightMatch(manifest)) continue;
    ReadLiveEntries(store, table, manifest, pruner.field_ids(), [&](const ManifestEntry& entry) {
      if (entry.sequence_number <= read.last_sequence_number || !pruner.MightMatch(entry.file)) return;
      const auto adder = std::ranges::find(since.snapshots, entry.snapshot_id, &Snapshot::id);
      if (adder == since.snapshots.end() || !allowed(*adder))
        throw Error(ErrorCode::kCommitConflict, "another writer added rows that may match meanwhile");
    });
  }
}

std::optional<std::vector<ScanTask>> AppendedSince(storage::ObjectStore& store, const TableMetadata& table,
                                                   std::optional<std::int64_t> snapshot_id) {
  const Ancestry since = AncestryOf(table, table.current_snapshot_id, snapshot_id);
  const auto keeps_rows = [](const Snapshot* s) {
    return (Did(*s, "append") || Did(*s, "replace")) && ErasuresOwed(*s).empty();
  };
  if (since.end != Ancestry::End::kReached || !std::ranges::all_of(since.snapshots, keeps_rows))
    return std::nullopt;
  std::vector<ScanTask> tasks;
  for (const Snapshot* snapshot : std::views::reverse(since.snapshots)) {
    if (Did(*snapshot, "append"))
      std::ranges::move(FilesAddedBy(store, table, *snapshot), std::back_inserter(tasks));
  }
  return tasks;
}

}  // namespace tarn::iceberg
