#include "upkeep/verify_file.h"

#include <arrow/io/interfaces.h>
#include <arrow/io/memory.h>
#include <fmt/format.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/limits.h"
#include "iceberg/delete_index.h"
#include "iceberg/leaf_reader.h"
#include "iceberg/parquet_columns.h"
#include "upkeep/column_tally.h"

namespace tarn::upkeep {
namespace {

using iceberg::ColumnMetrics;
using iceberg::Literal;
using iceberg::TypeId;

/// From here on, the spec reserves field ids for its own columns.
constexpr int kFirstReservedId = 2147483447;

bool CanHold(const parquet::ColumnDescriptor& column, const iceberg::Type& type) {
  using Physical = parquet::Type;
  const Physical::type physical = column.physical_type();
  switch (type.id) {
    case TypeId::kBoolean:
      return physical == Physical::BOOLEAN;
    case TypeId::kInt:
    case TypeId::kDate:
      return physical == Physical::INT32;
    case TypeId::kLong:
    case TypeId::kTime:
      return physical == Physical::INT32 || physical == Physical::INT64;
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      return physical == Physical::INT64 || physical == Physical::INT96;
    case TypeId::kFloat:
      return physical == Physical::FLOAT;
    case TypeId::kDouble:
      return physical == Physical::FLOAT || physical == Physical::DOUBLE;
    case TypeId::kDecimal:
      return column.logical_type()->is_decimal() && column.type_scale() == type.scale;
    default:
      return !type.nested() &&
             (physical == Physical::BYTE_ARRAY || physical == Physical::FIXED_LEN_BYTE_ARRAY);
  }
}

/// Imported files may hold times in another unit than their bounds, or integers without a sign.
bool ComparesWithBounds(const parquet::ColumnDescriptor& column) {
  const parquet::LogicalType& type = *column.logical_type();
  if (iceberg::HasOtherTimeUnit(column)) return false;
  return !type.is_int() || static_cast<const parquet::IntLogicalType&>(type).is_signed();
}

class FileCheck {
 public:
  FileCheck(storage::ObjectStore& store, const iceberg::TableMetadata& table, const iceberg::DataFile& file)
      : store_(store), table_(table), file_(file), mapping_(NameMappingOf(table)) {}

  std::vector<std::string> Run(const CancelToken* cancel) && {
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    const auto reader = parquet::ParquetFileReader::Open(Open(), properties);
    const parquet::FileMetaData& footer = *reader->metadata();
    if (footer.num_rows() != file_.record_count)
      Fault("its footer counts {} rows, and its manifest {}", footer.num_rows(), file_.record_count);

    std::vector<ColumnTally> tallies(footer.num_columns());
    for (int index = 0; index < footer.num_row_groups(); ++index) {
      const std::shared_ptr<parquet::RowGroupReader> group = reader->RowGroup(index);
      for (int column = 0; column < footer.num_columns(); ++column) {
        if (cancel != nullptr) cancel->ThrowIfCancelled();
        const ColumnTally tally = ColumnTally::Of(*group->Column(column));
        CheckChunk(*group->metadata(), column, tally);
        tallies[column].Add(tally);
      }
    }
    for (int column = 0; column < footer.num_columns(); ++column) {
      const parquet::ColumnDescriptor& descriptor = *footer.schema()->Column(column);
      if (tallies[column].rows != footer.num_rows()) {
        Fault("column {} has {} rows, and the footer counts {}", Name(descriptor), tallies[column].rows,
              footer.num_rows());
      }
      CheckColumn(descriptor, tallies[column]);
    }
    CheckForMissingColumns();
    if (file_.content == iceberg::FileContent::kData) CheckPartition();
    return std::move(faults_);
  }

 private:
  template <typename... Values>
  void Fault(fmt::format_string<Values...> text, Values&&... values) {
    faults_.push_back(fmt::format(text, std::forward<Values>(values)...));
  }

  static std::string Name(const parquet::ColumnDescriptor& column) { return column.path()->ToDotString(); }

  /// A small file is fetched whole, which on S3 saves a request for each column.
  std::shared_ptr<arrow::io::RandomAccessFile> Open() const {
    const std::string location = table_.Resolve(file_.location);
    if (!table_.SureSize(file_) || std::cmp_greater(file_.size, 16 * kMiB))
      return store_.Open(location, table_.SureSize(file_));
    return arrow::io::BufferReader::FromString(store_.Read(location));
  }

  std::optional<iceberg::Type> TypeOf(int field_id) const {
    if (field_id == iceberg::kDeletedPathId) return iceberg::Type{.id = TypeId::kString};
    if (field_id == iceberg::kDeletedPositionId) return iceberg::Type{.id = TypeId::kLong};
    if (const iceberg::Field* field = table_.schema().FindById(field_id)) return field->type;
    for (const iceberg::Schema& schema : std::views::reverse(table_.schemas)) {
      if (const iceberg::Field* field = schema.FindById(field_id)) return field->type;
    }
    return std::nullopt;
  }

  /// Queries skip row groups by the footer, which has no checksum.
  void CheckChunk(const parquet::RowGroupMetaData& group, int index, const ColumnTally& tally) {
    const parquet::ColumnDescriptor& column = *group.schema()->Column(index);
    if (tally.rows != group.num_rows())
      Fault("column {} has {} rows in a row group of {}", Name(column), tally.rows, group.num_rows());
    const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = group.ColumnChunk(index);
    const std::shared_ptr<parquet::EncodedStatistics> statistics = chunk->encoded_statistics();
    if (statistics == nullptr || column.max_repetition_level() > 0) return;
    if (statistics->has_null_count && statistics->null_count != tally.nulls)
      Fault("column {} has {} NULLs, and the footer counts {}", Name(column), tally.nulls,
            statistics->null_count);
    if (ComparesWithBounds(column) && !tally.IsWithin(*statistics, column))
      Fault("column {} has values outside the footer's bounds", Name(column));
  }

  void CheckColumn(const parquet::ColumnDescriptor& column, const ColumnTally& tally) {
    const std::optional<int> id = iceberg::FieldIdOf(column, mapping_);
    if (!id) {
      if (!mapping_) Fault("column {} has no field id, and the table has no name mapping", Name(column));
      return;
    }
    if (!ids_.insert(*id).second) Fault("field id {} is on two columns", *id);
    if (*id > table_.last_column_id && *id < kFirstReservedId)
      Fault("column {} has field id {}, which the table has never had", Name(column), *id);
    const std::optional<iceberg::Type> type = TypeOf(*id);
    if (!type) return;
    const bool imported = !table_.base_folder.empty();
    if (!CanHold(column, *type) || !(imported || ComparesWithBounds(column)))
      return Fault("column {} is not of the table's type, {}", Name(column), TypeName(*type));

    const auto metrics = std::ranges::find(file_.metrics, *id, &ColumnMetrics::field_id);
    // Inside a list or a map, writers count in different ways and no reader prunes.
    if (metrics == file_.metrics.end() || column.max_repetition_level() > 0) return;
    const auto check_count = [&](const char* what, std::optional<std::int64_t> stated, std::int64_t counted) {
      if (stated && *stated != counted)
        Fault("column {} has {} {}, and the manifest counts {}", Name(column), counted, what, *stated);
    };
    check_count("values", metrics->value_count, tally.values);
    check_count("NULLs", metrics->null_count, tally.nulls);
    check_count("NaNs", metrics->nan_count, tally.nans);
    if (!ComparesWithBounds(column)) return;
    const auto compare = [&](const Literal& value, const std::optional<std::string>& bound) {
      return bound ? iceberg::Compare(value, DeserializeLiteral(*bound, *type))
                   : std::partial_ordering::unordered;
    };
    if (compare(tally.least, metrics->lower_bound) < 0 || compare(tally.greatest, metrics->upper_bound) > 0)
      Fault("column {} has values outside the manifest's bounds", Name(column));
  }

  void CheckForMissingColumns() {
    if (file_.content == iceberg::FileContent::kData && mapping_) return;
    for (const ColumnMetrics& metrics : file_.metrics) {
      const bool has_values = metrics.lower_bound || metrics.null_count < metrics.value_count;
      // A file may leave out a column whose value its partition gives.
      if (has_values && !ids_.contains(metrics.field_id) &&
          iceberg::IsNull(table_.IdentityValue(file_, metrics.field_id)))
        Fault("its manifest has values for field id {}, and the file has no such column", metrics.field_id);
    }
    for (const int id : file_.equality_ids) {
      if (!ids_.contains(id)) Fault("it deletes by field id {}, and has no such column", id);
    }
  }

  void CheckPartition() {
    const std::vector<iceberg::PartitionField>& fields = table_.SpecById(file_.spec_id).fields;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const iceberg::PartitionField& field = fields[i];
      const std::optional<iceberg::Type> type = TypeOf(field.source_id);
      if (!type || field.transform.kind == iceberg::TransformKind::kVoid || !faults_.empty()) continue;
      std::int64_t strays = 0;
      try {
        ReadLeaves(store_, table_, file_, std::array{field.source_id}, [&](std::span<const Literal> row) {
          const Literal value = field.transform.Apply(row[0], *type);
          const bool same =
              value == file_.partition[i] || (iceberg::IsNan(value) && iceberg::IsNan(file_.partition[i]));
          strays += same ? 0 : 1;
        });
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kUnsupported) throw;  // An imported file's times, in another unit.
      }
      if (strays > 0) Fault("{} of its rows lie outside its partition by {}", strays, field.name);
    }
  }

  storage::ObjectStore& store_;
  const iceberg::TableMetadata& table_;
  const iceberg::DataFile& file_;
  const std::optional<iceberg::MappedField> mapping_;
  std::set<int> ids_;
  std::vector<std::string> faults_;
};

Error Undecodable(const parquet::ParquetException& error) {
  return {ErrorCode::kCorrupt, std::string("it does not decode as Parquet: ") + error.what()};
}

}  // namespace

std::vector<std::string> CheckContents(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                                       const iceberg::DataFile& file, const CancelToken* cancel) {
  try {
    return FileCheck(store, table, file).Run(cancel);
  } catch (const parquet::ParquetException& error) {
    throw Undecodable(error);
  }
}

void RequireFooter(storage::ObjectStore& store, const std::string& location) {
  try {
    parquet::ParquetFileReader::Open(store.Open(location, std::nullopt));
  } catch (const parquet::ParquetException& error) {
    throw Undecodable(error);
  }
}

}  // namespace tarn::upkeep
