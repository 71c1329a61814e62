#include "iceberg/manifest_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "iceberg/metadata_json.h"

namespace tarn::iceberg {
namespace {

using avro::Encoder;

std::string AvroType(const Type& type, int field_id) {
  const auto fixed = [&](std::string_view attributes) {
    return fmt::format(R"({{"type":"fixed","name":"fixed_{}","size":{}{}}})", field_id, FixedSize(type),
                       attributes);
  };
  switch (type.id) {
    case TypeId::kDate:
      return R"({"type":"int","logicalType":"date"})";
    case TypeId::kTime:
      return R"({"type":"long","logicalType":"time-micros"})";
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      return fmt::format(R"({{"type":"long","logicalType":"timestamp-micros","adjust-to-utc":{}}})",
                         type.id == TypeId::kTimestampTz);
    case TypeId::kDecimal:
      return fixed(
          fmt::format(R"(,"logicalType":"decimal","precision":{},"scale":{})", type.precision, type.scale));
    case TypeId::kUuid:
      return fixed(R"(,"logicalType":"uuid")");
    case TypeId::kFixed:
      return fixed("");
    case TypeId::kBinary:
      return R"("bytes")";
    default:
      return fmt::format(R"("{}")", TypeName(type));
  }
}

/// Avro allows only letters, digits and underscores, and no digit first.
std::string AvroName(std::string_view name) {
  std::string safe;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (safe.empty() && std::isdigit(byte) != 0) safe += '_';
    safe += (byte < 0x80 && std::isalnum(byte) != 0) || c == '_' ? std::string(1, c)
                                                                 : fmt::format("_x{:X}", byte);
  }
  return safe;
}

std::string RequiredField(std::string_view name, int id, std::string_view type) {
  return fmt::format(R"({{"name":"{}","field-id":{},"type":{}}})", name, id, type);
}

std::string OptionalField(std::string_view name, int id, std::string_view type) {
  return fmt::format(R"({{"name":"{}","field-id":{},"default":null,"type":["null",{}]}})", name, id, type);
}

std::string RecordType(std::string_view name, const std::vector<std::string>& fields) {
  return fmt::format(R"({{"type":"record","name":"{}","fields":[{}]}})", name, fmt::join(fields, ","));
}

std::string ListType(int element_id, std::string_view type) {
  return fmt::format(R"({{"type":"array","element-id":{},"items":{}}})", element_id, type);
}

std::string MetricType(int key_id, std::string_view value_type) {
  const int value_id = key_id + 1;
  return fmt::format(
      R"({{"type":"array","logicalType":"map","items":{}}})",
      RecordType(fmt::format("k{}_v{}", key_id, value_id),
                 {RequiredField("key", key_id, R"("int")"), RequiredField("value", value_id, value_type)}));
}

std::string EntrySchema(const PartitionSpec& spec, const std::vector<Type>& types) {
  constexpr std::string_view kInt = R"("int")";
  constexpr std::string_view kLong = R"("long")";
  constexpr std::string_view kString = R"("string")";
  constexpr std::string_view kBytes = R"("bytes")";
  std::vector<std::string> partition;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const PartitionField& field = spec.fields[i];
    if (!field.transform.unknown_name.empty()) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("cannot write to a table that is partitioned by '{}'", field.transform.Name()));
    }
    partition.push_back(
        OptionalField(AvroName(field.name), field.field_id, AvroType(types[i], field.field_id)));
  }
  const std::vector<std::string> file = {
      RequiredField("content", ids::kContent, kInt),
      RequiredField("file_path", ids::kFilePath, kString),
      RequiredField("file_format", ids::kFileFormat, kString),
      RequiredField("partition", ids::kPartition, RecordType("r102", partition)),
      RequiredField("record_count", ids::kRecordCount, kLong),
      RequiredField("file_size_in_bytes", ids::kFileSize, kLong),
      OptionalField("column_sizes", ids::kColumnSizes, MetricType(117, kLong)),
      OptionalField("value_counts", ids::kValueCounts, MetricType(119, kLong)),
      OptionalField("null_value_counts", ids::kNullCounts, MetricType(121, kLong)),
      OptionalField("nan_value_counts", ids::kNanCounts, MetricType(138, kLong)),
      OptionalField("lower_bounds", ids::kLowerBounds, MetricType(126, kBytes)),
      OptionalField("upper_bounds", ids::kUpperBounds, MetricType(129, kBytes)),
      OptionalField("split_offsets", ids::kSplitOffsets, ListType(133, kLong)),
      OptionalField("equality_ids", ids::kEqualityIds, ListType(136, kInt)),
      OptionalField("sort_order_id", ids::kSortOrderId, kInt)};
  return RecordType("manifest_entry", {RequiredField("status", ids::kStatus, kInt),
                                       OptionalField("snapshot_id", ids::kSnapshotId, kLong),
                                       OptionalField("sequence_number", ids::kSequenceNumber, kLong),
                                       OptionalField("file_sequence_number", ids::kFileSequenceNumber, kLong),
                                       RequiredField("data_file", ids::kDataFile, RecordType("r2", file))});
}

avro::Header HeaderOf(const TableMetadata& table, const PartitionSpec& spec, bool holds_deletes) {
  return {{"schema", ToJson(table.schema())},
          {"schema-id", std::to_string(table.current_schema_id)},
          {"partition-spec", PartitionFieldsToJson(spec)},
          {"partition-spec-id", std::to_string(spec.id)},
          {"format-version", "2"},
          {"content", holds_deletes ? "deletes" : "data"}};
}

void EncodeLiteral(const Literal& value, const Type& type, Encoder& out) {
  if (!out.Present(!IsNull(value))) return;
  std::string bytes = SerializeLiteral(value, type);  // Which checks the value's kind and range.
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    out.Long(*number);
  } else if (type.id == TypeId::kString || type.id == TypeId::kBinary) {
    out.Bytes(bytes);
  } else if (type.id == TypeId::kDecimal || type.id == TypeId::kUuid || type.id == TypeId::kFixed) {
    const std::size_t size = FixedSize(type);
    if (type.id == TypeId::kDecimal && bytes.size() < size) {
      bytes.insert(0, size - bytes.size(), std::get<Int128>(value) < 0 ? '\xff' : '\0');
    }
    if (bytes.size() != size) {
      throw Error(ErrorCode::kLimitExceeded, "a partition value does not fit its type, " + TypeName(type));
    }
    out.Raw(bytes);
  } else {
    out.Raw(bytes);
  }
}

template <typename Value>
void EncodeMetric(const DataFile& file, std::optional<Value> ColumnMetrics::* metric, Encoder& out) {
  Encoder items;
  std::int64_t count = 0;
  for (const ColumnMetrics& column : file.metrics) {
    const std::optional<Value>& value = column.*metric;
    if (!value) continue;
    ++count;
    items.Long(column.field_id);
    if constexpr (std::is_same_v<Value, std::string>) {
      items.Bytes(*value);
    } else {
      items.Long(*value);
    }
  }
  if (out.Present(count > 0)) out.SizedArray(count, items);
}

template <typename Number>
void EncodeList(const std::vector<Number>& numbers, Encoder& out) {
  if (out.Present(!numbers.empty())) out.Array(numbers, [&](Number number) { out.Long(number); });
}

void EncodeFile(const DataFile& file, const std::vector<Type>& partition_types, Encoder& out) {
  out.Long(static_cast<int>(file.content));
  out.Bytes(file.location);
  out.Bytes(file.format);
  for (std::size_t i = 0; i < partition_types.size(); ++i)
    EncodeLiteral(file.partition[i], partition_types[i], out);
  out.Long(file.record_count);
  out.Long(file.size);
  EncodeMetric(file, &ColumnMetrics::size, out);
  EncodeMetric(file, &ColumnMetrics::value_count, out);
  EncodeMetric(file, &ColumnMetrics::null_count, out);
  EncodeMetric(file, &ColumnMetrics::nan_count, out);
  EncodeMetric(file, &ColumnMetrics::lower_bound, out);
  EncodeMetric(file, &ColumnMetrics::upper_bound, out);
  EncodeList(file.split_offsets, out);
  EncodeList(file.equality_ids, out);
  out.OptionalLong(file.sort_order_id);
}

}  // namespace

ManifestLimits::ManifestLimits(const TableMetadata& table)
    : bytes(table.NumberProperty("commit.manifest.target-size-bytes", 8 * kMiB)) {}

EncodedEntry::EncodedEntry(ManifestEntry source, const std::vector<Type>& partition_types)
    : entry(std::move(source)) {
  DataFile& file = entry.file;
  if (file.partition.size() != partition_types.size()) {
    throw Error(ErrorCode::kInternal,
                fmt::format("'{}' is not a file of partition spec {}", file.location, file.spec_id));
  }
  record.Long(static_cast<int>(entry.status));
  record.OptionalLong(entry.snapshot_id);
  record.OptionalLong(entry.sequence_number);
  record.OptionalLong(entry.file_sequence_number);
  EncodeFile(file, partition_types, record);
  file.metrics = std::vector<ColumnMetrics>();
}

ManifestWriter::ManifestWriter(const TableMetadata& table, int spec_id, bool holds_deletes)
    : options_(table.write_options),
      partition_types_(table.PartitionTypes(table.SpecById(spec_id))),
      container_(EntrySchema(table.SpecById(spec_id), partition_types_),
                 HeaderOf(table, table.SpecById(spec_id), holds_deletes)),
      bounds_(partition_types_.size()) {
  manifest_.spec_id = spec_id;
  manifest_.holds_deletes = holds_deletes;
  manifest_.min_sequence_number = std::numeric_limits<std::int64_t>::max();
  manifest_.partitions.assign(partition_types_.size(), {.contains_nan = false});
}

void ManifestWriter::Add(const EncodedEntry& encoded) {
  const ManifestEntry& entry = encoded.entry;
  container_.Append(encoded.record);
  manifest_.Count(entry);
  Summarize(entry.file.partition);
  if (entry.sequence_number && entry.status != EntryStatus::kDeleted) {
    manifest_.min_sequence_number = std::min(manifest_.min_sequence_number, *entry.sequence_number);
  }
}

void ManifestWriter::Summarize(const std::vector<Literal>& partition) {
  for (std::size_t i = 0; i < partition.size(); ++i) {
    const Literal& value = partition[i];
    if (IsNull(value)) {
      manifest_.partitions[i].contains_null = true;
    } else if (IsNan(value)) {
      manifest_.partitions[i].contains_nan = true;
    } else {
      Bounds& bounds = bounds_[i];
      if (IsNull(bounds.lower) || Precedes(value, bounds.lower)) bounds.lower = value;
      if (IsNull(bounds.upper) || Precedes(bounds.upper, value)) bounds.upper = value;
    }
  }
}

bool ManifestWriter::Reaches(const ManifestLimits& limits) const {
  return manifest_.files.live() + manifest_.files.deleted >= limits.entries ||
         std::ssize(container_) >= limits.bytes;
}

ManifestFile ManifestWriter::Write(storage::ObjectStore& store, const std::string& location) {
  ManifestFile manifest = manifest_;
  for (std::size_t i = 0; i < bounds_.size(); ++i) {
    if (IsNull(bounds_[i].lower)) continue;
    manifest.partitions[i].lower_bound = SerializeLiteral(bounds_[i].lower, partition_types_[i]);
    manifest.partitions[i].upper_bound = SerializeLiteral(bounds_[i].upper, partition_types_[i]);
  }
  const std::string& bytes = container_.Finish();
  store.Write(location, bytes, options_);
  manifest.location = location;
  manifest.length = std::ssize(bytes);
  return manifest;
}

void AssignToSnapshot(ManifestFile& manifest, const Snapshot& snapshot) {
  manifest.added_snapshot_id = snapshot.id;
  manifest.sequence_number = snapshot.sequence_number;
  manifest.min_sequence_number = std::min(manifest.min_sequence_number, snapshot.sequence_number);
}

}  // namespace tarn::iceberg
