#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "iceberg/table_metadata.h"

namespace tarn::detect {

/// How far a detector has seen a table.
struct Cursor {
  /// Nothing for an empty table.
  std::optional<std::int64_t> snapshot_id;
  std::int64_t sequence_number = 0;
  std::int64_t timestamp_ms = 0;
  /// The file name of the snapshot's manifest list, which an erasure changes.
  std::string list;

  bool operator==(const Cursor&) const = default;
};

/// `snapshot` may be null.
Cursor CursorAt(const iceberg::Snapshot* snapshot);
/// At the snapshot that was current then, or else at the oldest that leads to the present.
Cursor CursorAtTime(const iceberg::TableMetadata& table, Micros time);

/// Null if the table has no such snapshot.
const iceberg::Snapshot* FindSnapshot(const iceberg::TableMetadata& table, std::optional<std::int64_t> id);

/// The commits that lie between a cursor and the present. Must not outlive the table.
struct Backlog {
  Backlog(const iceberg::TableMetadata& table, const Cursor& cursor);

  struct Step {
    std::size_t commits = 0;
    /// About as many as must be read.
    std::int64_t rows = 0;
  };
  /// The first commits that have about that many rows; at least one, if there is any.
  Step FirstStep(std::int64_t rows) const;

  /// The last that has been seen. Null for an empty table, and if it is lost.
  const iceberg::Snapshot* base = nullptr;
  /// Oldest first.
  std::vector<const iceberg::Snapshot*> pending;
  /// The snapshots between the cursor and the first of these have expired.
  bool gap = false;
  /// So has the cursor's own.
  bool lost = false;
  /// A rollback or an erasure has changed what was seen.
  bool rewritten = false;
};

}  // namespace tarn::detect
