#include "engine/metadata_tables.h"

#include <algorithm>
#include <duckdb/common/case_insensitive_map.hpp>
#include <duckdb/common/types/timestamp.hpp>
#include <map>
#include <set>
#include <unordered_map>

#include "base/text.h"
#include "engine/types.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "index/fields.h"
#include "index/maintenance.h"

namespace tarn::engine {
namespace {

using duckdb::LogicalType;
using duckdb::Value;
using iceberg::ColumnMetrics;
using iceberg::DataFile;
using iceberg::TableMetadata;
using Reading = MetadataTable::Reading;
using Row = MetadataTable::Row;

constexpr auto kText = LogicalType::VARCHAR;
constexpr auto kInt = LogicalType::INTEGER;
constexpr auto kLong = LogicalType::BIGINT;
constexpr auto kBoolean = LogicalType::BOOLEAN;
constexpr auto kTime = LogicalType::TIMESTAMP_TZ;

Value Long(std::optional<std::int64_t> number) { return number ? Value::BIGINT(*number) : Value(kLong); }

Value Time(std::int64_t milliseconds) {
  return Value::TIMESTAMPTZ(duckdb::timestamp_tz_t(duckdb::Timestamp::FromEpochMs(milliseconds)));
}

/// A bound is cut by bytes in some writers, which may leave half a character.
Value BoundText(const std::optional<std::string>& bound, const iceberg::Type& type) {
  if (!bound) return Value(kText);
  if (type.id == iceberg::TypeId::kString && !Value::StringIsValid(*bound))
    return Value::BLOB_RAW(*bound).ToString();
  return ToValue(iceberg::DeserializeLiteral(*bound, type), type).ToString();
}

std::vector<iceberg::ManifestFile> Manifests(const Reading& reading) {
  const iceberg::Snapshot* snapshot = reading.table.current_snapshot();
  if (snapshot == nullptr) return {};
  return iceberg::ReadManifestList(reading.store, reading.table, *snapshot);
}

void VisitFiles(const Reading& reading, bool with_metrics,
                const std::function<void(const DataFile&)>& visit) {
  for (const iceberg::ManifestFile& manifest : Manifests(reading)) {
    iceberg::ReadManifest(reading.store, reading.table, manifest, {.all = with_metrics},
                          [&](const iceberg::ManifestEntry& entry) {
                            if (entry.status != iceberg::EntryStatus::kDeleted) visit(entry.file);
                          });
  }
}

void ReadSnapshots(const Reading& reading) {
  for (const iceberg::Snapshot& snapshot : reading.table.snapshots) {
    Row keys;
    Row values;
    Value operation(kText);
    for (const auto& [key, value] : snapshot.summary) {
      if (key == "operation") {
        operation = value;
      } else {
        keys.emplace_back(key);
        values.emplace_back(value);
      }
    }
    reading.emit(
        {Time(snapshot.timestamp_ms), Long(snapshot.id), Long(snapshot.parent_id), operation,
         snapshot.manifest_list.empty() ? Value(kText) : Value(reading.table.Resolve(snapshot.manifest_list)),
         Value::MAP(kText, kText, keys, values)});
  }
}

void ReadHistory(const Reading& reading) {
  std::unordered_map<std::int64_t, std::optional<std::int64_t>> parents;
  for (const iceberg::Snapshot& snapshot : reading.table.snapshots) parents[snapshot.id] = snapshot.parent_id;
  std::set<std::int64_t> ancestors;
  for (auto id = reading.table.current_snapshot_id; id && ancestors.insert(*id).second;) id = parents[*id];
  for (const iceberg::SnapshotLogEntry& entry : reading.table.snapshot_log) {
    reading.emit({Time(entry.timestamp_ms), Long(entry.snapshot_id), Long(parents[entry.snapshot_id]),
                  Value::BOOLEAN(ancestors.contains(entry.snapshot_id))});
  }
}

void ReadRefs(const Reading& reading) {
  for (const auto& [name, ref] : reading.table.refs) {
    const auto least = iceberg::RetentionOf(ref, "min-snapshots-to-keep");
    reading.emit({name, duckdb::StringUtil::Upper(ref.type), Long(ref.snapshot_id),
                  Long(iceberg::RetentionOf(ref, "max-ref-age-ms")), Long(least),
                  Long(iceberg::RetentionOf(ref, "max-snapshot-age-ms"))});
  }
}

LogicalType PartitionSummaryType() {
  return LogicalType::STRUCT({{"contains_null", kBoolean},
                              {"contains_nan", kBoolean},
                              {"lower_bound", kText},
                              {"upper_bound", kText}});
}

void ReadManifests(const Reading& reading) {
  for (const iceberg::ManifestFile& manifest : Manifests(reading)) {
    const std::vector<iceberg::Type> types =
        reading.table.PartitionTypes(reading.table.SpecById(manifest.spec_id));
    Row summaries;
    for (std::size_t field = 0; field < std::min(types.size(), manifest.partitions.size()); ++field) {
      const iceberg::PartitionSummary& summary = manifest.partitions[field];
      summaries.push_back(Value::STRUCT(
          PartitionSummaryType(),
          {Value::BOOLEAN(summary.contains_null),
           summary.contains_nan ? Value::BOOLEAN(*summary.contains_nan) : Value(kBoolean),
           BoundText(summary.lower_bound, types[field]), BoundText(summary.upper_bound, types[field])}));
    }
    reading.emit({Value::INTEGER(manifest.holds_deletes ? 1 : 0), reading.table.Resolve(manifest.location),
                  Long(manifest.length), Value::INTEGER(manifest.spec_id), Long(manifest.added_snapshot_id),
                  Long(manifest.files.added), Long(manifest.rows.added), Long(manifest.files.existing),
                  Long(manifest.rows.existing), Long(manifest.files.deleted), Long(manifest.rows.deleted),
                  Value::LIST(PartitionSummaryType(), summaries)});
  }
}

template <typename Number>
Value ListOf(const std::vector<Number>& numbers, const LogicalType& type) {
  if (numbers.empty()) return Value(LogicalType::LIST(type));
  Row values;
  for (const Number number : numbers) values.push_back(Value::CreateValue(number));
  return Value::LIST(type, values);
}

void ReadFiles(const Reading& reading) {
  constexpr std::size_t kFirstMetric = 6;
  constexpr std::size_t kMetrics = 6;
  const std::vector<bool>& wanted = reading.wanted;
  const bool with_metrics =
      std::count(wanted.begin() + kFirstMetric, wanted.begin() + kFirstMetric + kMetrics, true) > 0;
  VisitFiles(reading, with_metrics, [&](const DataFile& file) {
    Row row = {Value::INTEGER(static_cast<int>(file.content)),
               reading.table.Resolve(file.location),
               duckdb::StringUtil::Upper(file.format),
               Value::INTEGER(file.spec_id),
               Long(file.record_count),
               Long(file.size)};
    const auto add = [&](const LogicalType& type, const auto& value_of) {
      Row ids;
      Row values;
      for (std::size_t index = 0; wanted[row.size()] && index < file.metrics.size(); ++index) {
        if (Value value = value_of(file.metrics[index]); !value.IsNull()) {
          ids.push_back(Value::INTEGER(file.metrics[index].field_id));
          values.push_back(std::move(value));
        }
      }
      row.push_back(Value::MAP(kInt, type, ids, values));
    };
    for (const auto count : {&ColumnMetrics::size, &ColumnMetrics::value_count, &ColumnMetrics::null_count,
                             &ColumnMetrics::nan_count}) {
      add(kLong, [&](const ColumnMetrics& column) { return Long(column.*count); });
    }
    for (const auto bound : {&ColumnMetrics::lower_bound, &ColumnMetrics::upper_bound}) {
      add(kText, [&](const ColumnMetrics& column) {
        const iceberg::Field* field = reading.table.schema().FindById(column.field_id);
        return field == nullptr || field->type.nested() ? Value() : BoundText(column.*bound, field->type);
      });
    }
    row.push_back(ListOf(file.split_offsets, kLong));
    row.push_back(ListOf(file.equality_ids, kInt));
    reading.emit(row);
  });
}

struct PartitionColumn {
  std::string name;
  iceberg::Type type;
};

/// The fields of all of the table's specs, by id, so that files of every age fit one struct.
std::map<int, PartitionColumn> PartitionColumns(const TableMetadata& table) {
  std::map<int, PartitionColumn> columns;
  for (const iceberg::PartitionSpec& spec : table.specs) {
    const std::vector<iceberg::Type> types = table.PartitionTypes(spec);
    for (std::size_t index = 0; index < types.size(); ++index) {
      const iceberg::PartitionField& field = spec.fields[index];
      if (field.transform.kind != iceberg::TransformKind::kVoid)
        columns[field.field_id] = {field.name, types[index]};
    }
  }
  duckdb::case_insensitive_set_t names;
  for (auto& [id, column] : columns) {
    if (!names.insert(column.name).second) column.name += "_" + std::to_string(id);
  }
  return columns;
}

LogicalType PartitionType(const std::map<int, PartitionColumn>& columns) {
  duckdb::child_list_t<LogicalType> fields;
  for (const auto& [id, column] : columns) fields.emplace_back(column.name, ToDuckDb(column.type));
  return LogicalType::STRUCT(fields);
}

void ReadPartitions(const Reading& reading) {
  struct Totals {
    Row partition;
    std::int64_t records = 0;
    std::int64_t files = 0;
    std::int64_t size = 0;
  };
  const std::map<int, PartitionColumn> columns = PartitionColumns(reading.table);
  std::vector<Totals> partitions;
  std::unordered_map<std::string, std::size_t> places;
  VisitFiles(reading, false, [&](const DataFile& file) {
    if (file.content != iceberg::FileContent::kData) return;
    const std::vector<iceberg::PartitionField>& fields = reading.table.SpecById(file.spec_id).fields;
    std::vector<iceberg::Literal> key;
    Row values;
    for (const auto& [id, column] : columns) {
      const auto field = std::ranges::find(fields, id, &iceberg::PartitionField::field_id);
      key.push_back(field == fields.end() ? iceberg::Literal() : file.partition.at(field - fields.begin()));
      values.push_back(ToValue(key.back(), column.type));
    }
    const auto [place, added] = places.try_emplace(iceberg::KeyOf(key), partitions.size());
    if (added) partitions.push_back({values});
    Totals& totals = partitions[place->second];
    totals.records += file.record_count;
    ++totals.files;
    totals.size += file.size;
  });
  for (const Totals& totals : partitions) {
    Row row = {Long(totals.records), Long(totals.files), Long(totals.size)};
    if (!columns.empty()) row.insert(row.begin(), Value::STRUCT(PartitionType(columns), totals.partition));
    reading.emit(row);
  }
}

LogicalType IndexedFieldType() { return LogicalType::STRUCT({{"name", kText}, {"kind", kText}}); }

void ReadIndex(const Reading& reading) {
  Row fields;
  for (const index::IndicatorField& field : index::IndicatorFields(reading.table)) {
    const std::string kind(index::KindNames().at(static_cast<std::size_t>(field.kind)));
    const std::string name = duckdb::StringUtil::Join(field.path, field.path.size(), ".", std::identity());
    fields.push_back(Value::STRUCT(IndexedFieldType(), {name, kind}));
  }
  const index::Health health = index::Check(reading.store, reading.table, index::Depth::kDirectories);
  reading.emit({Value::BOOLEAN(index::IsIndexed(reading.table)), Long(health.files),
                Long(health.covered_files), Long(health.data_bytes), Long(health.covered_bytes),
                Long(health.bytes), Long(health.objects), Long(std::ssize(health.damaged)),
                Value::LIST(IndexedFieldType(), fields)});
}

}  // namespace

std::optional<MetadataTable> FindMetadataTable(std::string_view kind, const TableMetadata& table) {
  const std::string name = ToLower(kind);
  if (name == "snapshots") {
    return {{{{"committed_at", kTime},
              {"snapshot_id", kLong},
              {"parent_id", kLong},
              {"operation", kText},
              {"manifest_list", kText},
              {"summary", LogicalType::MAP(kText, kText)}},
             ReadSnapshots}};
  }
  if (name == "history") {
    return {{{{"made_current_at", kTime},
              {"snapshot_id", kLong},
              {"parent_id", kLong},
              {"is_current_ancestor", kBoolean}},
             ReadHistory}};
  }
  if (name == "refs") {
    return {{{{"name", kText},
              {"type", kText},
              {"snapshot_id", kLong},
              {"max_reference_age_in_ms", kLong},
              {"min_snapshots_to_keep", kLong},
              {"max_snapshot_age_in_ms", kLong}},
             ReadRefs}};
  }
  if (name == "manifests") {
    return {{{{"content", kInt},
              {"path", kText},
              {"length", kLong},
              {"partition_spec_id", kInt},
              {"added_snapshot_id", kLong},
              {"added_data_files_count", kLong},
              {"added_rows_count", kLong},
              {"existing_data_files_count", kLong},
              {"existing_rows_count", kLong},
              {"deleted_data_files_count", kLong},
              {"deleted_rows_count", kLong},
              {"partition_summaries", LogicalType::LIST(PartitionSummaryType())}},
             ReadManifests}};
  }
  if (name == "files") {
    const LogicalType counts = LogicalType::MAP(kInt, kLong);
    const LogicalType bounds = LogicalType::MAP(kInt, kText);
    return {{{{"content", kInt},
              {"file_path", kText},
              {"file_format", kText},
              {"spec_id", kInt},
              {"record_count", kLong},
              {"file_size_in_bytes", kLong},
              {"column_sizes", counts},
              {"value_counts", counts},
              {"null_value_counts", counts},
              {"nan_value_counts", counts},
              {"lower_bounds", bounds},
              {"upper_bounds", bounds},
              {"split_offsets", LogicalType::LIST(kLong)},
              {"equality_ids", LogicalType::LIST(kInt)}},
             ReadFiles}};
  }
  if (name == "index") {
    return {{{{"enabled", kBoolean},
              {"data_files", kLong},
              {"covered_files", kLong},
              {"data_bytes", kLong},
              {"covered_bytes", kLong},
              {"index_bytes", kLong},
              {"index_objects", kLong},
              {"damaged_objects", kLong},
              {"fields", LogicalType::LIST(IndexedFieldType())}},
             ReadIndex}};
  }
  if (name != "partitions") return std::nullopt;
  MetadataTable partitions{{{"record_count", kLong}, {"file_count", kLong}, {"total_size", kLong}},
                           ReadPartitions};
  if (const auto columns = PartitionColumns(table); !columns.empty()) {
    partitions.columns.insert(partitions.columns.begin(), {"partition", PartitionType(columns)});
  }
  return partitions;
}

}  // namespace tarn::engine
