#include "upkeep/verify_history.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace tarn::upkeep {
namespace {

using iceberg::Snapshot;
using iceberg::TableMetadata;
using Faults = std::vector<std::string>;
using SnapshotsById = std::map<std::int64_t, const Snapshot*>;

void CheckFieldIds(const std::vector<iceberg::Field>& fields, int last_id, std::set<int>& ids,
                   Faults& faults) {
  for (const iceberg::Field& field : fields) {
    if (!ids.insert(field.id).second)
      faults.push_back(fmt::format("a schema has field id {} twice", field.id));
    if (field.id > last_id)
      faults.push_back(fmt::format("field id {} is above last-column-id, {}", field.id, last_id));
    CheckFieldIds(field.type.fields, last_id, ids, faults);
  }
}

void CheckDefinitions(const TableMetadata& table, Faults& faults) {
  for (const iceberg::Schema& schema : table.schemas) {
    std::set<int> ids;
    CheckFieldIds(schema.fields, table.last_column_id, ids, faults);
  }
  for (const iceberg::PartitionField& field : table.spec().fields) {
    if (field.transform.kind != iceberg::TransformKind::kVoid &&
        table.schema().FindById(field.source_id) == nullptr)
      faults.push_back(fmt::format("partition field '{}' has no source column", field.name));
  }
}

void CheckSnapshot(const TableMetadata& table, const SnapshotsById& by_id, const Snapshot& snapshot,
                   Faults& faults) {
  if (snapshot.sequence_number > table.last_sequence_number) {
    faults.push_back(fmt::format("snapshot {} has sequence number {}, above last-sequence-number, {}",
                                 snapshot.id, snapshot.sequence_number, table.last_sequence_number));
  }
  const auto parent = snapshot.parent_id ? by_id.find(*snapshot.parent_id) : by_id.end();
  // Every snapshot of format version 1 has sequence number 0.
  if (parent != by_id.end() && parent->second->sequence_number > 0 &&
      parent->second->sequence_number >= snapshot.sequence_number) {
    faults.push_back(fmt::format("snapshot {} has no higher sequence number than its parent", snapshot.id));
  }
  if (snapshot.schema_id &&
      std::ranges::find(table.schemas, *snapshot.schema_id, &iceberg::Schema::id) == table.schemas.end()) {
    faults.push_back(
        fmt::format("snapshot {} names schema {}, which is missing", snapshot.id, *snapshot.schema_id));
  }
}

void CheckRefs(const TableMetadata& table, const SnapshotsById& by_id, Faults& faults) {
  for (const auto& [name, ref] : table.refs) {
    if (!by_id.contains(ref.snapshot_id))
      faults.push_back(
          fmt::format("the {} '{}' names snapshot {}, which is missing", ref.type, name, ref.snapshot_id));
    if (name == "main" && ref.snapshot_id != table.current_snapshot_id)
      faults.emplace_back("the branch 'main' is not at the current snapshot");
  }
}

template <typename Entry>
bool RunsForward(const std::vector<Entry>& log) {
  // What Iceberg's own library allows for the clocks of several writers.
  constexpr double kSkewMs = 60'000;
  return std::ranges::adjacent_find(log, [](const Entry& earlier, const Entry& later) {
           return static_cast<double>(later.timestamp_ms) <
                  static_cast<double>(earlier.timestamp_ms) - kSkewMs;
         }) == log.end();
}

void CheckLogs(const TableMetadata& table, const SnapshotsById& by_id, Faults& faults) {
  const auto& log = table.snapshot_log;
  for (const iceberg::SnapshotLogEntry& entry : log) {
    if (!by_id.contains(entry.snapshot_id))
      faults.push_back(
          fmt::format("the snapshot log names snapshot {}, which is missing", entry.snapshot_id));
  }
  if (!log.empty() && table.current_snapshot_id && log.back().snapshot_id != table.current_snapshot_id)
    faults.emplace_back("the snapshot log does not end with the current snapshot");
  if (!RunsForward(log)) faults.emplace_back("the snapshot log is not in order of time");
  if (!RunsForward(table.metadata_log)) faults.emplace_back("the metadata log is not in order of time");
}

}  // namespace

std::vector<std::string> FindContradictions(const TableMetadata& table) {
  Faults faults;
  CheckDefinitions(table, faults);
  SnapshotsById by_id;
  for (const Snapshot& snapshot : table.snapshots) {
    if (!by_id.emplace(snapshot.id, &snapshot).second)
      faults.push_back(fmt::format("there are two snapshots with id {}", snapshot.id));
  }
  for (const Snapshot& snapshot : table.snapshots) CheckSnapshot(table, by_id, snapshot, faults);
  CheckRefs(table, by_id, faults);
  CheckLogs(table, by_id, faults);
  return faults;
}

}  // namespace tarn::upkeep
