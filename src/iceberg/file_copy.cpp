#include "iceberg/file_copy.h"

#include <arrow/io/buffered.h>
#include <parquet/column_reader.h>
#include <parquet/column_writer.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/file_writer.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.h"
#include "base/limits.h"
#include "iceberg/parquet_columns.h"
#include "iceberg/parquet_metrics.h"
#include "storage/arrow_status.h"

namespace tarn::iceberg {
namespace {

using parquet::schema::GroupNode;

constexpr std::int64_t kBatchLevels = 1024;

enum class Flagged : std::uint8_t { kDropped, kBlanked, kKept };

/// One column of one row group.
struct ChunkCopy {
  parquet::ColumnReader& from;
  parquet::ColumnWriter& to;
  std::vector<bool>::const_iterator next_row;
  std::vector<bool>::const_iterator end;
  Flagged treatment;

  template <typename Physical>
  void RunAs() {
    auto& reader = static_cast<parquet::TypedColumnReader<Physical>&>(from);
    auto& writer = static_cast<parquet::TypedColumnWriter<Physical>&>(to);
    const std::int16_t defined = from.descr()->max_definition_level();
    std::array<std::int16_t, kBatchLevels> definitions{};
    std::array<std::int16_t, kBatchLevels> repetitions{};
    std::array<typename Physical::c_type, kBatchLevels> values{};
    bool flagged = false;
    while (reader.HasNext()) {
      std::int64_t present = 0;
      const std::int64_t count =
          reader.ReadBatch(kBatchLevels, definitions.data(), repetitions.data(), values.data(), &present);
      std::int64_t levels = 0;
      for (std::int64_t i = 0, read = 0, kept = 0; i < count; ++i) {
        if (repetitions[i] == 0) flagged = NextFlag();
        const bool has_value = definitions[i] == defined;
        if (has_value && !flagged) values[kept++] = values[read];
        read += has_value ? 1 : 0;
        if (flagged && treatment == Flagged::kDropped) continue;
        definitions[levels] = flagged ? std::int16_t{0} : definitions[i];
        repetitions[levels++] = repetitions[i];
      }
      if (levels > 0) writer.WriteBatch(levels, definitions.data(), repetitions.data(), values.data());
    }
    if (next_row != end) throw parquet::ParquetException("a column is shorter than its row group");
  }

  bool NextFlag() {
    if (next_row == end) throw parquet::ParquetException("a column is longer than its row group");
    return *next_row++ && treatment != Flagged::kKept;
  }

  void Run() {
    WithPhysicalType(from.type(), [&]<typename Physical>(Physical) { RunAs<Physical>(); });
  }
};

/// The type by which a column's statistics become bounds. None for what only imported files hold.
std::optional<Type> BoundType(const parquet::ColumnDescriptor& column) {
  const parquet::LogicalType& logical = *column.logical_type();
  if (HasOtherTimeUnit(column) || (logical.is_int() && column.sort_order() != parquet::SortOrder::SIGNED))
    return std::nullopt;
  const parquet::Type::type physical = column.physical_type();
  if (logical.is_decimal()) {
    const bool as_integer = physical == parquet::Type::INT32 || physical == parquet::Type::INT64;
    return Type{TypeId::kDecimal, as_integer ? column.type_precision() : 38, column.type_scale()};
  }
  switch (physical) {
    case parquet::Type::BOOLEAN:
      return Type{TypeId::kBoolean};
    case parquet::Type::INT32:
      return Type{TypeId::kInt};
    case parquet::Type::INT64:
      return Type{TypeId::kLong};
    case parquet::Type::FLOAT:
      return Type{TypeId::kFloat};
    case parquet::Type::DOUBLE:
      return Type{TypeId::kDouble};
    case parquet::Type::BYTE_ARRAY:
      return Type{logical.is_none() ? TypeId::kBinary : TypeId::kString};
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return Type{TypeId::kFixed, column.type_length()};
    default:
      return std::nullopt;
  }
}

void Describe(const parquet::FileMetaData& footer, DataFile& file) {
  file.record_count = footer.num_rows();
  Schema leaves;
  for (int index = 0; index < footer.num_columns(); ++index) {
    const parquet::ColumnDescriptor& column = *footer.schema()->Column(index);
    const std::optional<Type> type = BoundType(column);
    if (!type || column.schema_node()->field_id() < 0) return;
    leaves.fields.push_back({.id = column.schema_node()->field_id(), .type = *type});
  }
  DescribeParquetFile(footer, leaves, file);
}

struct Projection {
  std::shared_ptr<GroupNode> root;
  std::vector<int> columns;
};

Projection Project(const parquet::SchemaDescriptor& schema, const std::vector<int>& kept_ids) {
  parquet::schema::NodeVector fields;
  Projection projection;
  for (int field = 0; field < schema.group_node()->field_count(); ++field) {
    const parquet::schema::NodePtr& node = schema.group_node()->field(field);
    std::vector<int> leaves;
    bool kept = kept_ids.empty();
    for (int column = 0; column < schema.num_columns(); ++column) {
      if (schema.GetColumnRoot(column) != node.get()) continue;
      leaves.push_back(column);
      const int id = schema.Column(column)->schema_node()->field_id();
      kept = kept || id < 0 || std::ranges::count(kept_ids, id) > 0;
    }
    if (!kept) continue;
    fields.push_back(node);
    projection.columns.insert(projection.columns.end(), leaves.begin(), leaves.end());
  }
  projection.root = std::static_pointer_cast<GroupNode>(
      GroupNode::Make(schema.name(), parquet::Repetition::REQUIRED, fields));
  return projection;
}

std::shared_ptr<parquet::WriterProperties> PropertiesLike(const parquet::FileMetaData& footer) {
  parquet::WriterProperties::Builder builder;
  if (footer.num_row_groups() > 0) builder.compression(footer.RowGroup(0)->ColumnChunk(0)->compression());
  return builder.disable_write_page_index()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->max_statistics_size(256)
      ->build();
}

void CopyRows(parquet::ParquetFileReader& reader, const std::vector<int>& columns, const Omission& omission,
              parquet::ParquetFileWriter& writer) {
  auto first = omission.rows.begin();
  for (int index = 0; index < reader.metadata()->num_row_groups(); ++index) {
    const std::shared_ptr<parquet::RowGroupReader> group = reader.RowGroup(index);
    const std::int64_t rows = group->metadata()->num_rows();
    if (rows < 0 || rows > omission.rows.end() - first)
      throw parquet::ParquetException("it has more rows than its table says");
    const auto begin = std::exchange(first, first + rows);
    if (omission.blanked_ids.empty() && std::all_of(begin, first, std::identity())) continue;
    parquet::RowGroupWriter& copy = *writer.AppendRowGroup();
    for (const int column : columns) {
      const std::shared_ptr<parquet::ColumnReader> values = group->Column(column);
      Flagged treatment = omission.blanked_ids.empty() ? Flagged::kDropped : Flagged::kKept;
      if (std::ranges::count(omission.blanked_ids, values->descr()->schema_node()->field_id()) > 0)
        treatment = Flagged::kBlanked;
      ChunkCopy{*values, *copy.NextColumn(), begin, first, treatment}.Run();
    }
  }
  if (first != omission.rows.end()) throw parquet::ParquetException("it has fewer rows than its table says");
}

}  // namespace

DataFile CopyWithout(storage::ObjectStore& store, const TableMetadata& table, const DataFile& file,
                     const Omission& omission, const std::string& location) {
  const std::string source = table.Resolve(file.location);
  DataFile copy = file;
  copy.location = location;
  copy.metrics.clear();
  copy.split_offsets.clear();
  const std::unique_ptr<storage::ObjectWriter> object = store.Create(location, table.write_options);
  try {
    const auto reader = parquet::ParquetFileReader::Open(store.Open(source, table.SureSize(file)));
    const auto sink = storage::Check(
        arrow::io::BufferedOutputStream::Create(128 * kKiB, arrow::default_memory_pool(), object->stream()),
        "cannot write " + location);
    const Projection projection = Project(*reader->metadata()->schema(), omission.kept_ids);
    const auto writer =
        parquet::ParquetFileWriter::Open(sink, projection.root, PropertiesLike(*reader->metadata()));
    CopyRows(*reader, projection.columns, omission, *writer);
    writer->Close();
    storage::Check(sink->Close(), "cannot write " + location);
    Describe(*writer->metadata(), copy);
  } catch (const parquet::ParquetException& error) {
    throw Error(ErrorCode::kStorage, "cannot copy '" + source + "': " + error.what());
  }
  copy.size = object->Commit();
  return copy;
}

}  // namespace tarn::iceberg
