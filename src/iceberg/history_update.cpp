#include "iceberg/history_update.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "iceberg/ancestry.h"
#include "iceberg/holds.h"
#include "iceberg/main_branch.h"
#include "iceberg/snapshot_summary.h"

namespace tarn::iceberg {
namespace {

/// In the summary of each snapshot that a rollback has undone.
constexpr const char* kRolledBack = "tarn.rolled-back";

bool IsAncestor(const TableMetadata& table, const Snapshot& target) {
  const Ancestry line = AncestryOf(table, table.current_snapshot_id, target.id);
  if (line.end == Ancestry::End::kReached) return true;
  // A tag outlives the snapshots between it and the present. We write only to the main branch, so an older
  // snapshot of ours is on it unless it was rolled back.
  return !line.snapshots.empty() && line.snapshots.back()->sequence_number > target.sequence_number &&
         WrittenByTarn(target) && !target.summary.contains(kRolledBack);
}

void MarkRolledBackAfter(TableMetadata& table, std::int64_t sequence_number) {
  for (Snapshot& snapshot : table.snapshots) {
    if (snapshot.sequence_number > sequence_number) snapshot.summary[kRolledBack] = "true";
  }
}

void MoveMain(TableMetadata& table, std::int64_t snapshot_id, std::int64_t time_ms) {
  table.current_snapshot_id = snapshot_id;
  table.refs["main"].snapshot_id = snapshot_id;
  table.snapshot_log.push_back({time_ms, snapshot_id});
}

}  // namespace

const Snapshot& RequireSnapshot(const TableMetadata& table, std::int64_t snapshot_id) {
  const auto snapshot = std::ranges::find(table.snapshots, snapshot_id, &Snapshot::id);
  if (snapshot == table.snapshots.end()) {
    throw Error(ErrorCode::kNotFound, fmt::format("the table has no snapshot {}", snapshot_id),
                Hint{R"("TABLE$snapshots" lists those that are kept)"});
  }
  return *snapshot;
}

void SetTag(TableMetadata& table, const std::string& name, std::int64_t snapshot_id,
            std::optional<std::int64_t> max_age_ms) {
  RequireSnapshot(table, snapshot_id);
  const auto standing = table.refs.find(name);
  if (name == "main" || (standing != table.refs.end() && standing->second.type != "tag"))
    throw Error(ErrorCode::kAlreadyExists, fmt::format("{:?} is the name of a branch", name));
  table.refs[name] = {snapshot_id, "tag",
                      max_age_ms ? fmt::format(R"({{"max-ref-age-ms":{}}})", *max_age_ms) : ""};
}

bool RollBack(TableMetadata& table, std::int64_t snapshot_id) {
  const Snapshot& target = RequireSnapshot(table, snapshot_id);
  if (table.current_snapshot_id == snapshot_id) return false;
  if (!IsAncestor(table, target)) {
    throw Error(ErrorCode::kInvalidSql,
                fmt::format("snapshot {} is not an ancestor of the table's current one", snapshot_id),
                Hint{"a rollback cannot be undone by another; read that snapshot with FOR VERSION AS OF"});
  }
  if (const std::vector<std::string> owed = ErasuresOwed(target); !owed.empty()) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("snapshot {} has rows that a legal hold kept from the erasure {}, and a rollback "
                            "would bring them back",
                            snapshot_id, owed[0]),
                Hint{"once the hold is dropped, run the same `tarn erase` again"});
  }
  MarkRolledBackAfter(table, target.sequence_number);
  MoveMain(table, snapshot_id, table.last_updated_ms);
  return true;
}

std::optional<std::vector<const Snapshot*>> SnapshotsBetween(const TableMetadata& table,
                                                             std::optional<std::int64_t> from,
                                                             std::int64_t to) {
  Ancestry line = AncestryOf(table, to, from);
  return line.end == Ancestry::End::kReached ? std::optional(std::move(line.snapshots)) : std::nullopt;
}

void Advance(TableMetadata& table, const std::vector<const Snapshot*>& line, std::int64_t time_ms) {
  for (const Snapshot* snapshot : line) {
    if (snapshot->summary.contains(kRolledBack)) {
      throw Error(ErrorCode::kUsage,
                  fmt::format("snapshot {} was rolled back, and cannot return", snapshot->id),
                  Hint{"the ingest ledger has forgotten its inputs; read it by its id, and insert its rows"});
    }
  }
  if (!ErasuresOwed(*line.at(0)).empty()) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("snapshot {} has rows that a legal hold kept from an erasure", line[0]->id));
  }
  if (!table.snapshot_log.empty()) time_ms = std::max(time_ms, table.snapshot_log.back().timestamp_ms);
  MoveMain(table, line[0]->id, time_ms);
}

void StartOver(TableMetadata& table) {
  MarkRolledBackAfter(table, -1);
  table.current_snapshot_id.reset();
  table.refs.erase("main");
}

}  // namespace tarn::iceberg
