#include "iceberg/time_travel.h"

#include <fmt/format.h>

#include "base/error.h"
#include "iceberg/history_update.h"

namespace tarn::iceberg {

TableMetadata AtSnapshot(TableMetadata table, std::int64_t snapshot_id) {
  table.current_schema_id = RequireSnapshot(table, snapshot_id).schema_id.value_or(table.current_schema_id);
  table.current_snapshot_id = snapshot_id;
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
