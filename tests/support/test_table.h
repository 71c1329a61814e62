#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "base/time.h"
#include "iceberg/append_files.h"
#include "iceberg/metadata_file.h"
#include "iceberg/scan.h"
#include "storage/object_store.h"
#include "support/temp_dir.h"

namespace tarn::testing {

/// ts (1), score (2), src (3) with ip (5), and tags (4), a list of strings (6).
inline iceberg::Schema EventSchema() {
  using iceberg::TypeId;
  iceberg::Schema schema{.fields = {{0, "ts", {TypeId::kTimestampTz}, true},
                                    {0, "score", {TypeId::kDouble}},
                                    {0, "src", {.id = TypeId::kStruct, .fields = {{0, "ip"}}}},
                                    {0, "tags", {.id = TypeId::kList, .fields = {{0, "element"}}}}}};
  schema.AssignFreshIds();
  return schema;
}

inline iceberg::PartitionSpec HourlySpec() {
  return {0, {{1, 1000, "ts_hour", {iceberg::TransformKind::kHour}}}};
}

/// Describes a file of ten events from the first half of an hour. It is not written.
inline iceberg::DataFile HourFile(const std::string& location, std::int64_t hour) {
  const auto bound = [](Micros time) {
    return iceberg::SerializeLiteral(time, {iceberg::TypeId::kTimestampTz});
  };
  const Micros start = hour * kMicrosPerHour;
  return {.location = location,
          .partition = {hour},
          .record_count = 10,
          .size = 100,
          .metrics = {{1, 80, 10, 0, {}, bound(start), bound(start + (kMicrosPerHour / 2))}}};
}

/// The sorted locations of the current snapshot's files that may match.
inline std::vector<std::string> PlannedFiles(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                                             const iceberg::Predicate& filter = {}) {
  std::vector<std::string> locations;
  if (table.current_snapshot() == nullptr) return locations;
  for (const auto& task : iceberg::PlanScan(store, table, *table.current_snapshot(), filter).tasks) {
    locations.push_back(task.file.location);
  }
  std::ranges::sort(locations);
  return locations;
}

/// A table in a temporary folder, with no catalog.
struct TestTable {
  explicit TestTable(iceberg::Properties properties = {}, iceberg::PartitionSpec spec = HourlySpec(),
                     iceberg::Schema schema = EventSchema())
      : version(iceberg::WriteTableVersion(
            *store,
            iceberg::NewTableMetadata(dir.path(), std::move(schema), std::move(spec), std::move(properties)),
            nullptr)) {}

  /// Commits, and reads the new version back from its file.
  void Append(const std::vector<iceberg::DataFile>& files) {
    iceberg::AppendFiles append(*store, version.metadata);
    for (const auto& file : files) append.Add(file);
    version = iceberg::ReadTableVersion(*store, append.Prepare(version).metadata_location);
    append.Settle(iceberg::CommitOutcome::kCommitted);
  }

  const iceberg::Snapshot& snapshot() const { return *version.metadata.current_snapshot(); }
  iceberg::ScanPlan Plan(const iceberg::Predicate& filter = {}) const {
    return iceberg::PlanScan(*store, version.metadata, snapshot(), filter);
  }
  /// How many files in the table's folder have names that end so.
  std::int64_t CountFiles(std::string_view ending = "") const {
    return std::ranges::count_if(store->List(dir.path()),
                                 [&](const auto& file) { return file.location.ends_with(ending); });
  }

  TempDir dir;
  std::shared_ptr<storage::ObjectStore> store = storage::OpenObjectStore();
  iceberg::TableVersion version;
};

}  // namespace tarn::testing
