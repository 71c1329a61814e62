#include "detect/live/backlog.h"

#include <algorithm>
#include <map>

#include "iceberg/holds.h"
#include "iceberg/snapshot_properties.h"

namespace tarn::detect {
namespace {

using iceberg::Snapshot;

/// Opening a file costs about as much as reading this many rows.
constexpr std::int64_t kRowsAFile = 200;

/// From the current snapshot back through those that are kept, for as long as `goes_on` holds of them.
template <typename Predicate>
std::vector<const Snapshot*> Ancestors(const iceberg::TableMetadata& table, Predicate goes_on) {
  std::map<std::int64_t, const Snapshot*> unvisited;
  for (const Snapshot& snapshot : table.snapshots) unvisited[snapshot.id] = &snapshot;
  std::vector<const Snapshot*> line;
  for (auto id = table.current_snapshot_id; id && unvisited.contains(*id) && goes_on(*unvisited[*id]);
       id = line.back()->parent_id)
    line.push_back(unvisited.extract(*id).mapped());
  return line;
}

bool IsAhead(const Snapshot& snapshot, const Cursor& cursor) {
  if (!cursor.snapshot_id) return true;
  // Format version 1 numbers nothing.
  if (snapshot.sequence_number == 0 && cursor.sequence_number == 0)
    return snapshot.id != cursor.snapshot_id && snapshot.timestamp_ms >= cursor.timestamp_ms;
  return snapshot.sequence_number > cursor.sequence_number;
}

std::int64_t WorkOf(const Snapshot& snapshot, bool whole_table) {
  const auto count = [&](const char* key) {
    constexpr std::int64_t kMostBelieved = std::int64_t{1} << 40;
    return std::min(iceberg::SummaryCount(snapshot, key).value_or(0), kMostBelieved);
  };
  if (whole_table) return count("total-records") + (kRowsAFile * count("total-data-files"));
  if (Did(snapshot, "replace") || Did(snapshot, "delete")) return 0;
  return count("added-records") + count("deleted-records") + (kRowsAFile * count("added-data-files"));
}

}  // namespace

Cursor CursorAt(const Snapshot* snapshot) {
  if (snapshot == nullptr) return {};
  const std::string& list = snapshot->manifest_list;
  return {snapshot->id, snapshot->sequence_number, snapshot->timestamp_ms, list.substr(list.rfind('/') + 1)};
}

Cursor CursorAtTime(const iceberg::TableMetadata& table, Micros time) {
  const auto later =
      Ancestors(table, [&](const Snapshot& s) { return s.timestamp_ms * kMicrosPerMilli > time; });
  if (later.empty()) return CursorAt(table.current_snapshot());
  if (!later.back()->parent_id) return {};
  const Snapshot* then = FindSnapshot(table, later.back()->parent_id);
  return CursorAt(then != nullptr ? then : later.back());
}

const Snapshot* FindSnapshot(const iceberg::TableMetadata& table, std::optional<std::int64_t> id) {
  const auto found = std::ranges::find_if(table.snapshots, [&](const Snapshot& s) { return s.id == id; });
  return found == table.snapshots.end() ? nullptr : &*found;
}

Backlog::Backlog(const iceberg::TableMetadata& table, const Cursor& cursor)
    : pending(Ancestors(table, [&](const Snapshot& snapshot) { return IsAhead(snapshot, cursor); })) {
  std::ranges::reverse(pending);
  const std::optional<std::int64_t> parent_id =
      pending.empty() ? table.current_snapshot_id : pending[0]->parent_id;
  base = FindSnapshot(table, parent_id);
  if (parent_id && base == nullptr) {
    gap = parent_id != cursor.snapshot_id;
    base = FindSnapshot(table, cursor.snapshot_id);
    lost = cursor.snapshot_id && base == nullptr;
  }
  rewritten = CursorAt(base) != cursor;
}

Backlog::Step Backlog::FirstStep(std::int64_t rows) const {
  Step step;
  for (const Snapshot* snapshot : pending) {
    const std::int64_t work = WorkOf(*snapshot, gap && step.commits == 0);
    // No pass ends at a snapshot that a legal hold kept from an erasure.
    if (step.commits > 0 && step.rows + work > rows && ErasuresOwed(*pending[step.commits - 1]).empty())
      break;
    step = {step.commits + 1, step.rows + work};
  }
  return step;
}

}  // namespace tarn::detect
