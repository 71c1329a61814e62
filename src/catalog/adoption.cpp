#include "catalog/adoption.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "base/time.h"
#include "base/uuid.h"
#include "catalog/locations.h"
#include "iceberg/columns.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/metadata_file.h"
#include "storage/file_names.h"

namespace tarn::catalog {
namespace {

using iceberg::TableMetadata;

Error Refusal(const std::string& cause, const std::string& hint = "without --adopt it can still be read") {
  return {ErrorCode::kUnsupported, "cannot adopt the table: " + cause, Hint{hint}};
}

void RequireWritableSpecs(const TableMetadata& table) {
  for (const iceberg::PartitionField& field : table.spec().fields) {
    const iceberg::Field* source = table.schema().FindScalar(field.source_id);
    if (source == nullptr) throw Refusal(fmt::format("the partition field {:?} has no column", field.name));
  }
  std::map<int, int> sources;
  for (const iceberg::PartitionSpec& spec : table.specs) {
    for (const iceberg::PartitionField& field : spec.fields) {
      if (!field.transform.unknown_name.empty())
        throw Refusal(fmt::format("the partition transform {:?} is not supported", field.transform.Name()));
      if (sources.try_emplace(field.field_id, field.source_id).first->second != field.source_id)
        throw Refusal(fmt::format("two of its partition fields have the id {}", field.field_id));
    }
  }
}

void RequireWritableProperties(const Warehouse& warehouse, const TableMetadata& table) {
  if (const std::string format = table.Property("write.format.default", "parquet");
      !EqualsIgnoreCase(format, "parquet"))
    throw Refusal(fmt::format("its write.format.default is {:?}, and Tarn writes Parquet", format));
  for (const char* key : {"write.data.path", "write.metadata.path"}) {
    const std::string path = table.Resolve(table.Property(key, table.location));
    if (!Holds(warehouse.Locate(table.location), warehouse.Locate(path)))
      throw Refusal(fmt::format("its {} is outside its location", key));
  }
}

void RequireParquet(storage::ObjectStore& store, const TableMetadata& table) {
  if (table.current_snapshot() == nullptr) return;
  for (const iceberg::ManifestFile& manifest :
       iceberg::ReadManifestList(store, table, *table.current_snapshot())) {
    if (manifest.key_metadata) throw Refusal("Iceberg's encryption is not supported");
    iceberg::ReadManifest(
        store, table, manifest, iceberg::MetricsChoice::None(), [](iceberg::ManifestEntry& entry) {
          if (entry.status != iceberg::EntryStatus::kDeleted &&
              !EqualsIgnoreCase(entry.file.format, "parquet"))
            throw Refusal(fmt::format("it has files in the format {:?}", entry.file.format), "");
        });
  }
}

/// VACUUM would take a later version's files, and another table's, for orphans.
void RequireSoleAndNewest(storage::ObjectStore& store, const iceberg::TableVersion& version) {
  const TableMetadata& table = version.metadata;
  std::set<std::string_view> known = {storage::FileName(version.metadata_location)};
  for (const iceberg::MetadataLogEntry& entry : table.metadata_log)
    known.insert(storage::FileName(entry.location));
  const std::string own_folder = iceberg::MetadataLocation(table, "");
  std::vector<std::string> others;
  store.Walk(table.location, [&](const storage::ObjectInfo& file) {
    const std::string_view name = storage::FileName(file.location);
    if (!name.ends_with(".metadata.json") && !name.ends_with(".metadata.json.gz")) return;
    if (!known.contains(name) || file.location != own_folder + std::string(name))
      others.push_back(file.location);
  });
  // The newest is the one to suggest, and names tend to rise.
  std::ranges::sort(others, std::greater());
  for (const std::string& location : others) {
    const TableMetadata other = iceberg::ReadTableVersion(store, location).metadata;
    if (other.uuid.empty() ? !location.starts_with(own_folder) : other.uuid != table.uuid)
      throw Refusal(fmt::format("its folder also holds another table, '{}'", location));
    if (other.last_updated_ms > table.last_updated_ms ||
        other.last_sequence_number > table.last_sequence_number) {
      throw Refusal(
          fmt::format("'{}' is a later version of it", location),
          "adopt the newest, once its writer has stopped; if that file was never committed, remove it");
    }
  }
}

}  // namespace

void RequireAdoptable(const Warehouse& warehouse, const iceberg::TableVersion& version) {
  const TableMetadata& table = version.metadata;
  if (!Holds(warehouse.Locate(table.location), warehouse.Locate(version.metadata_location))) {
    throw Refusal(
        fmt::format("its metadata file is not inside its location, '{}'", table.location),
        "a copy of a table still names the original's files; CREATE TABLE ... AS SELECT makes a true one");
  }
  try {
    iceberg::CheckColumnNames(table.schema().fields);
  } catch (const Error&) {
    throw Refusal("it has an empty struct, or columns whose names differ only in letter case");
  }
  RequireWritableSpecs(table);
  RequireWritableProperties(warehouse, table);
  RequireParquet(warehouse.store(), table);
  RequireSoleAndNewest(warehouse.store(), version);
}

void MakeOurs(storage::ObjectStore& store, TableMetadata& table, std::vector<std::string>& written) {
  for (iceberg::Snapshot& snapshot : table.snapshots) {
    // Version 2 needs both of these.
    snapshot.summary.try_emplace("operation", "overwrite");
    if (!snapshot.manifest_list.empty()) continue;
    const std::string list =
        iceberg::SerializeManifestList(snapshot, iceberg::ReadManifestList(store, table, snapshot));
    snapshot.manifest_list =
        iceberg::MetadataLocation(table, fmt::format("snap-{}-0-{}.avro", snapshot.id, NewUuid()));
    snapshot.v1_manifests.clear();
    store.Write(written.emplace_back(snapshot.manifest_list), list, table.write_options);
  }
  table.format_version = 2;
  table.last_updated_ms = std::max(Now() / kMicrosPerMilli, table.last_updated_ms + 1);
  if (const auto path = table.properties.find("write.data.path"); path != table.properties.end())
    path->second = table.Resolve(path->second);
  // Another lake's materialised view is a plain table here.
  std::erase_if(table.properties,
                [](const auto& property) { return property.first.starts_with("tarn.view."); });
}

}  // namespace tarn::catalog
