#include "iceberg/pins.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/time.h"
#include "iceberg/main_branch.h"
#include "iceberg/snapshot_properties.h"

namespace tarn::iceberg {
namespace {

/// In the ref.
constexpr const char* kKeepFor = "tarn-keeps-later-ms";
/// Moving a pin is a commit, so it trails its reader by up to this many.
constexpr std::int64_t kMostTrailing = 50;
constexpr std::int64_t kLongestTrailingMs = 3'600'000;
/// Every commit writes the list of snapshots. Past this many, a pin keeps only its reader's own.
constexpr std::int64_t kMostPinned = 1000;

/// Null unless the ref is a pin.
const Snapshot* Pinned(const TableMetadata& table, const SnapshotRef& ref) {
  if (!RetentionOf(ref, kKeepFor)) return nullptr;
  const auto found = std::ranges::find(table.snapshots, ref.snapshot_id, &Snapshot::id);
  return found == table.snapshots.end() ? nullptr : &*found;
}

/// Since the table left that snapshot behind, or since it was made if the one that followed it has expired.
std::int64_t WaitedMs(const TableMetadata& table, const Snapshot& pinned) {
  if (pinned.id == table.current_snapshot_id) return 0;
  const Snapshot* next = nullptr;
  for (const Snapshot& other : table.snapshots) {
    // After a rollback to it, it has several.
    if (other.parent_id == pinned.id && (next == nullptr || other.sequence_number > next->sequence_number))
      next = &other;
  }
  return (Now() / kMicrosPerMilli) - (next == nullptr ? pinned : *next).timestamp_ms;
}

bool Serves(const TableMetadata& table, const Snapshot& pinned, std::int64_t keep_ms,
            const Snapshot& reader) {
  if (pinned.id == reader.id) return true;
  const std::int64_t trailing = reader.sequence_number - pinned.sequence_number;
  const std::int64_t cap = table.NumberProperty("tarn.snapshots.max", 2 * kMostTrailing);
  if (trailing <= 0 || trailing >= std::min(kMostTrailing, cap / 2)) return false;
  if (WaitedMs(table, pinned) > std::min(kLongestTrailingMs, keep_ms / 4)) return false;
  // Only across appends does it keep no data file from VACUUM.
  const auto line = SnapshotsBetween(table, pinned.id, reader.id);
  return line && std::ranges::all_of(*line, [](const Snapshot* between) { return Did(*between, "append"); });
}

}  // namespace

std::set<std::int64_t> PinnedSnapshots(const TableMetadata& table) {
  std::set<std::int64_t> kept;
  for (const auto& [name, ref] : table.refs) {
    const Snapshot* pinned = Pinned(table, ref);
    if (pinned == nullptr || !table.current_snapshot_id) continue;
    const std::int64_t first = pinned->sequence_number;
    const std::int64_t reach =
        table.last_sequence_number - first <= kMostPinned ? kMostPinned : kMostTrailing;
    const auto keep = [&](const Snapshot& snapshot) {
      if (snapshot.sequence_number > first && snapshot.sequence_number <= first + reach)
        kept.insert(snapshot.id);
    };
    // Where the way to the present is known, no reader needs what was rolled back or lies on a branch.
    if (const auto line = SnapshotsBetween(table, pinned->id, *table.current_snapshot_id)) {
      for (const Snapshot* snapshot : *line) keep(*snapshot);
    } else {
      std::ranges::for_each(table.snapshots, keep);
    }
  }
  return kept;
}

std::int64_t DropLapsedPins(TableMetadata& table) {
  return static_cast<std::int64_t>(std::erase_if(table.refs, [&](const auto& named) {
    const Snapshot* pinned = Pinned(table, named.second);
    return pinned != nullptr && WaitedMs(table, *pinned) > RetentionOf(named.second, kKeepFor);
  }));
}

const Snapshot* PinFor(const TableMetadata& table, const Snapshot& snapshot) {
  const Snapshot* best = nullptr;
  for (const auto& [name, ref] : table.refs) {
    const Snapshot* pinned = Pinned(table, ref);
    if (pinned == nullptr || !Serves(table, *pinned, *RetentionOf(ref, kKeepFor), snapshot)) continue;
    if (best == nullptr || pinned->sequence_number > best->sequence_number) best = pinned;
  }
  return best;
}

bool Pin(TableMetadata& table, const Snapshot& snapshot, std::int64_t keep_ms) {
  if (PinFor(table, snapshot) != nullptr) return false;
  const std::string settings = fmt::format(R"({{"max-ref-age-ms":{},"{}":{}}})",
                                           std::numeric_limits<std::int64_t>::max(), kKeepFor, keep_ms);
  return table.refs
      .try_emplace(fmt::format("tarn-detection-{}", snapshot.id), SnapshotRef{snapshot.id, "tag", settings})
      .second;
}

bool PinOnly(TableMetadata& table, const std::set<std::int64_t>& snapshot_ids, std::int64_t keep_ms) {
  bool changed = false;
  std::set<const Snapshot*> needed;
  for (const Snapshot& snapshot : table.snapshots) {
    if (!snapshot_ids.contains(snapshot.id)) continue;
    changed = Pin(table, snapshot, keep_ms) || changed;
    needed.insert(PinFor(table, snapshot));
  }
  const auto is_spare = [&](const auto& named) {
    const Snapshot* pinned = Pinned(table, named.second);
    return pinned != nullptr && !needed.contains(pinned);
  };
  return std::erase_if(table.refs, is_spare) > 0 || changed;
}

}  // namespace tarn::iceberg
