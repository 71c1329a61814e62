#include "iceberg/metadata_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <set>
#include <utility>

#include "base/time.h"
#include "base/uuid.h"
#include "iceberg/compression.h"
#include "iceberg/metadata_json.h"
#include "iceberg/pins.h"
#include "iceberg/stored_file.h"

namespace tarn::iceberg {
namespace {

void CheckFields(const std::vector<Field>& fields, std::set<int>& ids) {
  std::set<std::string_view> names;
  for (const Field& field : fields) {
    if (field.id <= 0 || !ids.insert(field.id).second) {
      throw Error(ErrorCode::kUsage, fmt::format("column '{}' has no field id of its own", field.name));
    }
    if (!names.insert(field.name).second) {
      throw Error(ErrorCode::kUsage, fmt::format("there are two columns named '{}'", field.name));
    }
    CheckFields(field.type.fields, ids);
  }
}

void CheckSpec(const PartitionSpec& spec, const Schema& schema) {
  std::set<int> ids;
  std::set<std::string_view> names;
  for (const PartitionField& field : spec.fields) {
    const Field* source = schema.FindScalar(field.source_id);
    if (source == nullptr || !field.transform.Accepts(source->type)) {
      throw Error(ErrorCode::kUsage, fmt::format("partition field '{}' has no source column that suits {}",
                                                 field.name, field.transform.Name()));
    }
    if (field.name.empty() || !ids.insert(field.field_id).second || !names.insert(field.name).second) {
      throw Error(ErrorCode::kUsage,
                  fmt::format("partition field '{}' needs a name and an id of its own", field.name));
    }
  }
}

void CapSnapshots(TableMetadata& table) {
  const std::int64_t max =
      table.NumberProperty("tarn.snapshots.max", std::numeric_limits<std::int64_t>::max());
  if (max < 1)
    throw Error(ErrorCode::kInvalidConfig, "the table property 'tarn.snapshots.max' must be at least 1");
  if (std::ssize(table.snapshots) <= max) return;

  std::set<std::int64_t> named = PinnedSnapshots(table);
  for (const auto& [name, ref] : table.refs) named.insert(ref.snapshot_id);
  std::ranges::stable_sort(table.snapshots, {}, &Snapshot::sequence_number);
  std::set<std::int64_t> dropped;
  for (auto snapshot = table.snapshots.begin(); snapshot != table.snapshots.end() - max; ++snapshot) {
    if (!named.contains(snapshot->id)) dropped.insert(snapshot->id);
  }
  std::erase_if(table.snapshots, [&](const Snapshot& snapshot) { return dropped.contains(snapshot.id); });

  // A log with a gap would give time travel the wrong snapshot, so all before the gap goes too.
  auto& log = table.snapshot_log;
  const auto gap = std::find_if(log.rbegin(), log.rend(), [&](const SnapshotLogEntry& entry) {
    return dropped.contains(entry.snapshot_id);
  });
  log.erase(log.begin(), gap.base());
}

/// The number that starts a name like 00042-UUID.metadata.json, or 0.
std::uint64_t VersionNumber(std::string_view location) {
  const std::string_view name = location.substr(location.rfind('/') + 1);
  std::uint64_t number = 0;
  std::from_chars(name.begin(), name.end(), number);
  return number;
}

TableVersion WriteNumbered(storage::ObjectStore& store, TableMetadata table, std::uint64_t number) {
  std::string location = MetadataLocation(table, fmt::format("{:05}-{}.metadata.json", number, NewUuid()));
  store.Write(location, ToJson(table), table.write_options);
  return {std::move(location), std::move(table)};
}

}  // namespace

TableMetadata NewTableMetadata(std::string location, Schema schema, PartitionSpec spec,
                               Properties properties) {
  std::set<int> ids;
  CheckFields(schema.fields, ids);
  CheckSpec(spec, schema);
  TableMetadata table;
  table.uuid = NewUuid();
  table.location = std::move(location);
  table.last_updated_ms = Now() / kMicrosPerMilli;
  table.last_column_id = schema.HighestFieldId();
  for (const PartitionField& field : spec.fields) {
    table.last_partition_id = std::max(table.last_partition_id, field.field_id);
  }
  table.current_schema_id = schema.id;
  table.schemas.push_back(std::move(schema));
  table.default_spec_id = spec.id;
  table.specs.push_back(std::move(spec));
  table.properties = std::move(properties);
  return table;
}

void AddSnapshot(TableMetadata& table, Snapshot snapshot) {
  table.last_sequence_number = snapshot.sequence_number;
  table.last_updated_ms = snapshot.timestamp_ms;
  table.current_snapshot_id = snapshot.id;
  table.refs["main"].snapshot_id = snapshot.id;
  table.snapshot_log.push_back({snapshot.timestamp_ms, snapshot.id});
  table.snapshots.push_back(std::move(snapshot));
  CapSnapshots(table);
}

std::string MetadataLocation(const TableMetadata& table, std::string_view name) {
  return fmt::format("{}{}metadata/{}", table.location, table.location.ends_with('/') ? "" : "/", name);
}

TableVersion ReadTableVersion(storage::ObjectStore& store, const std::string& metadata_location) {
  return {metadata_location, ParseStoredFile(store, metadata_location, [](std::string_view bytes) {
            Decompressor decompressor(bytes.starts_with("\x1f\x8b") ? Codec::kGzip : Codec::kNone);
            return ParseTableMetadata(decompressor.Decompress(bytes));
          })};
}

TableVersion WriteTableVersion(storage::ObjectStore& store, TableMetadata table, const TableVersion* base) {
  const std::int64_t kept =
      std::max<std::int64_t>(1, table.NumberProperty("write.metadata.previous-versions-max", 100));
  std::uint64_t number = 0;
  if (base != nullptr) {
    number = VersionNumber(base->metadata_location) + 1;
    auto& log = table.metadata_log;
    log.push_back({base->metadata.last_updated_ms, base->metadata_location});
    if (std::ssize(log) > kept) log.erase(log.begin(), log.end() - kept);
  }
  return WriteNumbered(store, std::move(table), number);
}

TableVersion WriteOnlyVersion(storage::ObjectStore& store, TableMetadata table, const TableVersion& base) {
  table.metadata_log.clear();
  return WriteNumbered(store, std::move(table), VersionNumber(base.metadata_location) + 1);
}

std::vector<std::string> ExpiredMetadataFiles(const TableVersion& base, const TableVersion& next) {
  if (!next.metadata.BoolProperty("write.metadata.delete-after-commit.enabled", false)) return {};
  std::set<std::string_view> kept = {next.metadata_location};
  for (const MetadataLogEntry& entry : next.metadata.metadata_log) kept.insert(entry.location);
  const std::string folder = MetadataLocation(next.metadata, "");
  std::vector<std::string> expired;
  for (const MetadataLogEntry& entry : base.metadata.metadata_log) {
    // The log of a table that came from elsewhere may name files that are not this table's.
    const bool ours =
        entry.location.starts_with(folder) && entry.location.find('/', folder.size()) == std::string::npos;
    if (ours && !kept.contains(entry.location)) expired.push_back(entry.location);
  }
  return expired;
}

}  // namespace tarn::iceberg
