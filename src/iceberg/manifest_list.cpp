#include "iceberg/manifest_list.h"

#include <charconv>

#include "iceberg/avro/container.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/snapshot_summary.h"
#include "iceberg/stored_file.h"

namespace tarn::iceberg {
namespace {

using avro::Decoder;
using avro::Node;
using avro::Required;

constexpr std::string_view kSchema = R"({"type":"record","name":"manifest_file","fields":[
{"name":"manifest_path","field-id":500,"type":"string"},
{"name":"manifest_length","field-id":501,"type":"long"},
{"name":"partition_spec_id","field-id":502,"type":"int"},
{"name":"content","field-id":517,"type":"int"},
{"name":"sequence_number","field-id":515,"type":"long"},
{"name":"min_sequence_number","field-id":516,"type":"long"},
{"name":"added_snapshot_id","field-id":503,"type":"long"},
{"name":"added_files_count","field-id":504,"type":"int"},
{"name":"existing_files_count","field-id":505,"type":"int"},
{"name":"deleted_files_count","field-id":506,"type":"int"},
{"name":"added_rows_count","field-id":512,"type":"long"},
{"name":"existing_rows_count","field-id":513,"type":"long"},
{"name":"deleted_rows_count","field-id":514,"type":"long"},
{"name":"partitions","field-id":507,"default":null,"type":["null",{"type":"array","element-id":508,"items":
 {"type":"record","name":"r508","fields":[
  {"name":"contains_null","field-id":509,"type":"boolean"},
  {"name":"contains_nan","field-id":518,"default":null,"type":["null","boolean"]},
  {"name":"lower_bound","field-id":510,"default":null,"type":["null","bytes"]},
  {"name":"upper_bound","field-id":511,"default":null,"type":["null","bytes"]}]}}]},
{"name":"key_metadata","field-id":519,"default":null,"type":["null","bytes"]}]})";

void Encode(const ManifestFile& manifest, avro::Encoder& out) {
  out.Bytes(manifest.location);
  out.Long(manifest.length);
  out.Long(manifest.spec_id);
  out.Long(manifest.holds_deletes ? 1 : 0);
  out.Long(manifest.sequence_number);
  out.Long(manifest.min_sequence_number);
  out.Long(manifest.added_snapshot_id);
  for (const EntryCounts& counts : {manifest.files, manifest.rows}) {
    out.Long(counts.added);
    out.Long(counts.existing);
    out.Long(counts.deleted);
  }
  if (out.Present(!manifest.partitions.empty())) {
    out.Array(manifest.partitions, [&](const PartitionSummary& summary) {
      out.Boolean(summary.contains_null);
      if (out.Present(summary.contains_nan.has_value())) out.Boolean(summary.contains_nan == true);
      out.OptionalBytes(summary.lower_bound);
      out.OptionalBytes(summary.upper_bound);
    });
  }
  out.OptionalBytes(manifest.key_metadata);
}

PartitionSummary DecodeSummary(Decoder& in, const Node& type) {
  PartitionSummary summary;
  std::optional<bool> contains_null;
  in.Record(type, [&](const Node& field) {
    switch (field.field_id) {
      case ids::kContainsNull:
        contains_null = in.OptionalBoolean(field);
        break;
      case ids::kContainsNan:
        summary.contains_nan = in.OptionalBoolean(field);
        break;
      case ids::kLowerBound:
        summary.lower_bound = in.OptionalBytes(field);
        break;
      case ids::kUpperBound:
        summary.upper_bound = in.OptionalBytes(field);
        break;
      default:
        in.Skip(field);
    }
  });
  summary.contains_null = Required(contains_null);
  return summary;
}

ManifestFile Decode(Decoder& in, const Node& type) {
  constexpr int kCountFields = 6;
  ManifestFile manifest;
  std::optional<std::string_view> location;
  std::optional<int> spec_id;
  int counts_read = 0;
  in.Record(type, [&](const Node& field) {
    const auto number = [&] { return in.OptionalLong(field).value_or(0); };
    const auto count = [&](std::optional<std::int64_t> value) {
      if (value.value_or(0) < 0) avro::ThrowDamaged("a count is negative");
      if (value) ++counts_read;
      return value.value_or(0);
    };
    switch (field.field_id) {
      case ids::kManifestPath:
        location = in.OptionalBytes(field);
        break;
      case ids::kManifestLength:
        manifest.length = number();
        break;
      case ids::kSpecId:
        spec_id = in.OptionalInt(field);
        break;
      case ids::kManifestContent:
        manifest.holds_deletes = number() != 0;
        break;
      case ids::kManifestSequenceNumber:
        manifest.sequence_number = number();
        break;
      case ids::kMinSequenceNumber:
        manifest.min_sequence_number = number();
        break;
      case ids::kAddedSnapshotId:
        manifest.added_snapshot_id = number();
        break;
      case ids::kAddedFiles:
        manifest.files.added = count(in.OptionalInt(field));
        break;
      case ids::kExistingFiles:
        manifest.files.existing = count(in.OptionalInt(field));
        break;
      case ids::kDeletedFiles:
        manifest.files.deleted = count(in.OptionalInt(field));
        break;
      case ids::kAddedRows:
        manifest.rows.added = count(in.OptionalLong(field));
        break;
      case ids::kExistingRows:
        manifest.rows.existing = count(in.OptionalLong(field));
        break;
      case ids::kDeletedRows:
        manifest.rows.deleted = count(in.OptionalLong(field));
        break;
      case ids::kKeyMetadata:
        manifest.key_metadata = in.OptionalBytes(field);
        break;
      case ids::kPartitions:
        in.Array(field, [&](const Node& item) { manifest.partitions.push_back(DecodeSummary(in, item)); });
        break;
      default:
        in.Skip(field);
    }
  });
  manifest.location = Required(location);
  manifest.spec_id = Required(spec_id);
  manifest.counted = counts_read == kCountFields;
  return manifest;
}

/// An Avro file that is cut between two blocks still parses. Only our own totals are sure to be exact.
void CheckAgainstSummary(const std::vector<ManifestFile>& manifests, const Snapshot& snapshot) {
  const auto total = snapshot.summary.find("total-data-files");
  if (!WrittenByTarn(snapshot) || total == snapshot.summary.end()) return;
  const std::string files = TotalsOf(manifests).at(total->first);
  if (files != total->second)
    avro::ThrowDamaged("it lists " + files + " data files, but its snapshot has " + total->second);
}

ManifestFile DescribeV1Manifest(storage::ObjectStore& store, const std::string& location,
                                const Snapshot& snapshot) {
  return ParseStoredFile(store, location, [&](std::string_view bytes) {
    ManifestFile manifest{.location = location,
                          .length = std::ssize(bytes),
                          .added_snapshot_id = snapshot.id,
                          .counted = false};
    const avro::ContainerReader reader(bytes);
    if (const auto id = reader.header().find("partition-spec-id"); id != reader.header().end()) {
      const std::string_view text = id->second;
      if (std::from_chars(text.begin(), text.end(), manifest.spec_id).ec != std::errc()) {
        avro::ThrowDamaged("its partition spec id is not a number");
      }
    }
    return manifest;
  });
}

}  // namespace

std::vector<ManifestFile> ParseManifestList(std::string_view bytes) {
  const avro::ContainerReader reader(bytes);
  std::vector<ManifestFile> manifests;
  reader.ForEachRecord([&](Decoder& in) { manifests.push_back(Decode(in, reader.schema())); });
  return manifests;
}

std::vector<ManifestFile> ReadManifestList(storage::ObjectStore& store, const TableMetadata& table,
                                           const Snapshot& snapshot) {
  std::vector<ManifestFile> manifests;
  if (!snapshot.manifest_list.empty()) {
    manifests = ParseStoredFile(store, table.Resolve(snapshot.manifest_list), [&](std::string_view bytes) {
      auto parsed = ParseManifestList(bytes);
      CheckAgainstSummary(parsed, snapshot);
      return parsed;
    });
  }
  for (const std::string& location : snapshot.v1_manifests) {
    manifests.push_back(DescribeV1Manifest(store, table.Resolve(location), snapshot));
  }
  for (ManifestFile& manifest : manifests) {
    if (manifest.counted) continue;
    ManifestFile counts;
    ReadManifest(store, table, manifest, MetricsChoice::None(),
                 [&](const ManifestEntry& entry) { counts.Count(entry); });
    manifest.files = counts.files;
    manifest.rows = counts.rows;
    manifest.counted = true;
  }
  return manifests;
}

std::string SerializeManifestList(const Snapshot& snapshot, const std::vector<ManifestFile>& manifests) {
  avro::ContainerWriter writer(
      kSchema, {{"format-version", "2"},
                {"snapshot-id", std::to_string(snapshot.id)},
                {"parent-snapshot-id", snapshot.parent_id ? std::to_string(*snapshot.parent_id) : "null"},
                {"sequence-number", std::to_string(snapshot.sequence_number)}});
  avro::Encoder record;
  for (const ManifestFile& manifest : manifests) {
    record.Clear();
    Encode(manifest, record);
    writer.Append(record);
  }
  return writer.Finish();
}

}  // namespace tarn::iceberg
