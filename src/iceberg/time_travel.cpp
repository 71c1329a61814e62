#include "iceberg/time_travel.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace tarn::iceberg {

TableMetadata AtSnapshot(TableMetadata table, std::int64_t snapshot_id) {
  const auto snapshot = std::ranges::find(table.snapshots, snapshot_id, &Snapshot::id);
  if (snapshot == table.snapshots.end()) {
    throw Error(ErrorCode::kNotFound, fmt::format("the table has no snapshot {}", snapshot_id),
                Hint{R"("TABLE$snapshots" lists those that are kept)"});
  }
  table.current_snapshot_id = snapshot_id;
  table.current_schema_id = snapshot->schema_id.value_or(table.current_schema_id);
  return table;
}

TableMetadata AtRef(TableMetadata table, const std::string& name) {
  if (name == "main") return table;
  const auto found = table.refs.find(name);
  if (found == table.refs.end()) {
    throw Error(ErrorCode::kNotFound, fmt::format("the table has no tag or branch '{}'", name),
                Hint{R"("TABLE$refs" lists them; write a snapshot's id without quotes)"});
  }
  const SnapshotRef ref = found->second;
  const int present_schema_id = table.current_schema_id;
  TableMetadata earlier = AtSnapshot(std::move(table), ref.snapshot_id);
  if (ref.type == "branch") earlier.current_schema_id = present_schema_id;
  return earlier;
}

TableMetadata AtTime(TableMetadata table, Micros time) {
  std::optional<std::int64_t> current;
  for (const SnapshotLogEntry& entry : table.snapshot_log) {
    if (entry.timestamp_ms <= FloorDiv(time, kMicrosPerMilli)) current = entry.snapshot_id;
  }
  if (current) return AtSnapshot(std::move(table), *current);
  throw Error(ErrorCode::kNotFound, "the table has no snapshot from " + FormatTime(time) + " or before",
              Hint{R"("TABLE$history" shows when each kept snapshot became current)"});
}

}  // namespace tarn::iceberg
