#pragma once

#include <cstdint>
#include <set>

#include "iceberg/table_metadata.h"

// A pin is a tag by which live detection keeps a snapshot and those after it, until it has read them. Other
// engines see a tag that never ages.
namespace tarn::iceberg {

/// Those that the table's cap and VACUUM must leave, besides the tagged ones themselves.
std::set<std::int64_t> PinnedSnapshots(const TableMetadata& table);

/// Drops the pins that have kept a commit waiting for as long as they may, and counts them.
std::int64_t DropLapsedPins(TableMetadata& table);

/// The snapshot of a pin that serves a reader who is at `snapshot`, and keeps little else. Null if none does.
const Snapshot* PinFor(const TableMetadata& table, const Snapshot& snapshot);

/// Adds a pin unless one serves. False if it changes nothing.
bool Pin(TableMetadata& table, const Snapshot& snapshot, std::int64_t keep_ms);

/// Leaves just the pins that readers at these snapshots need. False if it changes nothing.
bool PinOnly(TableMetadata& table, const std::set<std::int64_t>& snapshot_ids, std::int64_t keep_ms);

}  // namespace tarn::iceberg
