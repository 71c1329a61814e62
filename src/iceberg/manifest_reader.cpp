#include "iceberg/manifest_reader.h"

#include <algorithm>
#include <charconv>

#include "iceberg/avro/container.h"
#include "iceberg/stored_file.h"

namespace tarn::iceberg {
namespace {

using avro::Decoder;
using avro::Kind;
using avro::Node;
using avro::Required;
using avro::ThrowDamaged;

// More than any table has; it keeps a damaged manifest from growing the metrics without end.
constexpr std::size_t kMaxColumns = 100000;

template <typename Enum>
Enum ToEnum(std::int64_t value, Enum last) {
  if (value < 0 || value > static_cast<std::int64_t>(last))
    ThrowDamaged("a status or a content type is unknown");
  return static_cast<Enum>(value);
}

/// Some writers store a UUID as Avro does, in its text form.
std::string UuidBytes(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '-');
  std::string bytes(16, '\0');
  if (digits.size() != 2 * bytes.size()) ThrowDamaged("a UUID is invalid");
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char* pair = digits.data() + (2 * i);
    std::uint8_t byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) ThrowDamaged("a UUID is invalid");
    bytes[i] = static_cast<char>(byte);
  }
  return bytes;
}

Literal DecodeLiteral(Decoder& in, const Node& declared) {
  const Node* type = in.Resolve(declared);
  if (type == nullptr) return {};
  switch (type->kind) {
    case Kind::kBoolean:
      return Required(in.OptionalBoolean(*type));
    case Kind::kInt:
    case Kind::kLong:
      return in.Long();
    case Kind::kFloat:
      return DeserializeLiteral(in.Raw(sizeof(float)), {.id = TypeId::kFloat});
    case Kind::kDouble:
      return DeserializeLiteral(in.Raw(sizeof(double)), {.id = TypeId::kDouble});
    default:
      break;
  }
  const std::string_view bytes = Required(in.OptionalBytes(*type));
  if (type->logical == avro::Logical::kDecimal) return DeserializeLiteral(bytes, {.id = TypeId::kDecimal});
  if (type->logical == avro::Logical::kUuid && type->kind == Kind::kString) return UuidBytes(bytes);
  return std::string(bytes);
}

class EntryDecoder {
 public:
  EntryDecoder(Decoder& in, const PartitionSpec& spec, const MetricsChoice& metrics)
      : in_(in), spec_(spec), metrics_(metrics) {}

  ManifestEntry Decode(const Node& type) && {
    std::optional<std::int64_t> status;
    in_.Record(type, [&](const Node& field) {
      switch (field.field_id) {
        case ids::kStatus:
          status = in_.OptionalLong(field);
          break;
        case ids::kSnapshotId:
          entry_.snapshot_id = in_.OptionalLong(field);
          break;
        case ids::kSequenceNumber:
          entry_.sequence_number = in_.OptionalLong(field);
          break;
        case ids::kFileSequenceNumber:
          entry_.file_sequence_number = in_.OptionalLong(field);
          break;
        case ids::kDataFile:
          in_.Record(field, [&](const Node& inner) { DecodeFileField(inner); });
          break;
        default:
          in_.Skip(field);
      }
    });
    entry_.status = ToEnum(Required(status), EntryStatus::kDeleted);
    DataFile& file = entry_.file;
    file.spec_id = spec_.id;
    file.location = Required(location_);
    file.format = Required(format_);
    file.record_count = Required(record_count_);
    file.size = Required(size_);
    if (file.size < 0) ThrowDamaged("a file's size is negative");
    // Writers differ in letter case.
    for (char& c : file.format) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c;
    if (partition_values_ != spec_.fields.size())
      ThrowDamaged("its partitions do not match the table's spec");
    return std::move(entry_);
  }

 private:
  void DecodeFileField(const Node& field) {
    DataFile& file = entry_.file;
    switch (field.field_id) {
      case ids::kContent:
        file.content = ToEnum(in_.OptionalLong(field).value_or(0), FileContent::kEqualityDeletes);
        break;
      case ids::kFilePath:
        location_ = in_.OptionalBytes(field);
        break;
      case ids::kFileFormat:
        format_ = in_.OptionalBytes(field);
        break;
      case ids::kPartition:
        DecodePartition(field);
        break;
      case ids::kRecordCount:
        record_count_ = in_.OptionalLong(field);
        break;
      case ids::kFileSize:
        size_ = in_.OptionalLong(field);
        break;
      case ids::kColumnSizes:
        DecodeMetric(field, &ColumnMetrics::size);
        break;
      case ids::kValueCounts:
        DecodeMetric(field, &ColumnMetrics::value_count);
        break;
      case ids::kNullCounts:
        DecodeMetric(field, &ColumnMetrics::null_count);
        break;
      case ids::kNanCounts:
        DecodeMetric(field, &ColumnMetrics::nan_count);
        break;
      case ids::kLowerBounds:
        DecodeMetric(field, &ColumnMetrics::lower_bound);
        break;
      case ids::kUpperBounds:
        DecodeMetric(field, &ColumnMetrics::upper_bound);
        break;
      case ids::kSortOrderId:
        file.sort_order_id = in_.OptionalInt(field);
        break;
      case ids::kSplitOffsets:
        in_.Array(field,
                  [&](const Node& item) { file.split_offsets.push_back(Required(in_.OptionalLong(item))); });
        break;
      case ids::kEqualityIds:
        in_.Array(field,
                  [&](const Node& item) { file.equality_ids.push_back(Required(in_.OptionalInt(item))); });
        break;
      default:
        in_.Skip(field);
    }
  }

  void DecodePartition(const Node& type) {
    entry_.file.partition.resize(spec_.fields.size());
    in_.Record(type, [&](const Node& field) {
      const auto found = std::ranges::find(spec_.fields, field.field_id, &PartitionField::field_id);
      if (found == spec_.fields.end()) {
        in_.Skip(field);
        return;
      }
      entry_.file.partition[static_cast<std::size_t>(found - spec_.fields.begin())] =
          DecodeLiteral(in_, field);
      ++partition_values_;
    });
  }

  /// A map from column id to one metric, stored as an array of key and value records.
  template <typename Value>
  void DecodeMetric(const Node& type, std::optional<Value> ColumnMetrics::* metric) {
    std::size_t found = 0;
    const auto wanted = [&] { return metrics_.all || found < metrics_.field_ids.size(); };
    in_.ArrayWhile(type, wanted, [&](const Node& item) {
      const Node* pair = in_.Resolve(item);
      if (pair == nullptr || pair->kind != Kind::kRecord || pair->children.size() != 2) {
        ThrowDamaged("a map's entry is not a key and a value");
      }
      const int field_id = Required(in_.OptionalInt(pair->children[0]));
      if (!metrics_.all && !std::ranges::binary_search(metrics_.field_ids, field_id)) {
        in_.Skip(pair->children[1]);
        return;
      }
      ++found;
      if constexpr (std::is_same_v<Value, std::string>) {
        Column(field_id).*metric = in_.OptionalBytes(pair->children[1]);
      } else {
        Column(field_id).*metric = in_.OptionalLong(pair->children[1]);
      }
    });
  }

  ColumnMetrics& Column(int field_id) {
    std::vector<ColumnMetrics>& columns = entry_.file.metrics;
    const auto place = std::ranges::lower_bound(columns, field_id, {}, &ColumnMetrics::field_id);
    if (place != columns.end() && place->field_id == field_id) return *place;
    if (columns.size() == kMaxColumns) ThrowDamaged("a file has metrics for too many columns");
    return *columns.insert(place, {.field_id = field_id});
  }

  Decoder& in_;
  const PartitionSpec& spec_;
  const MetricsChoice& metrics_;
  ManifestEntry entry_;
  std::optional<std::string_view> location_;
  std::optional<std::string_view> format_;
  std::optional<std::int64_t> record_count_;
  std::optional<std::int64_t> size_;
  std::size_t partition_values_ = 0;
};

void Inherit(const ManifestFile& manifest, ManifestEntry& entry) {
  if (!entry.snapshot_id) entry.snapshot_id = manifest.added_snapshot_id;
  // Sequence number 0 marks a manifest from format version 1, all of whose files have that number.
  if (entry.status == EntryStatus::kAdded || manifest.sequence_number == 0) {
    if (!entry.sequence_number) entry.sequence_number = manifest.sequence_number;
    if (!entry.file_sequence_number) entry.file_sequence_number = manifest.sequence_number;
  }
  if (entry.status == EntryStatus::kExisting && !entry.sequence_number) {
    ThrowDamaged("an existing file has no sequence number");
  }
}

}  // namespace

void ParseManifest(std::string_view bytes, const PartitionSpec& spec, const ManifestFile& manifest,
                   const MetricsChoice& metrics, const EntryVisitor& visit) {
  const avro::ContainerReader reader(bytes);
  EntryCounts files;
  reader.ForEachRecord([&](Decoder& in) {
    ManifestEntry entry = EntryDecoder(in, spec, metrics).Decode(reader.schema());
    if ((entry.file.content != FileContent::kData) != manifest.holds_deletes) {
      ThrowDamaged("it mixes data files and delete files");
    }
    Inherit(manifest, entry);
    files.Add(entry.status, 1);
    visit(entry);
  });
  // An Avro file that is cut between two blocks still parses.
  if (manifest.counted && files.live() != manifest.files.live()) {
    ThrowDamaged("it holds " + std::to_string(files.live()) + " files, but the manifest list counts " +
                 std::to_string(manifest.files.live()));
  }
}

void ReadManifest(storage::ObjectStore& store, const TableMetadata& table, const ManifestFile& manifest,
                  const MetricsChoice& metrics, const EntryVisitor& visit) {
  ParseStoredFile(store, table.Resolve(manifest.location), [&](std::string_view bytes) {
    ParseManifest(bytes, table.SpecById(manifest.spec_id), manifest, metrics, visit);
  });
}

}  // namespace tarn::iceberg
