#include "iceberg/leaf_reader.h"

#include <arrow/io/interfaces.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "iceberg/parquet_columns.h"

namespace tarn::iceberg {
namespace {

constexpr std::int64_t kBatchRows = 1024;

Literal FromBytes(std::string_view bytes, const parquet::ColumnDescriptor& column) {
  if (!column.logical_type()->is_decimal()) return std::string(bytes);
  return DeserializeLiteral(bytes, {.id = TypeId::kDecimal, .precision = 38});
}

template <typename Value>
Literal ToLiteral(const Value& value, const parquet::ColumnDescriptor& column) {
  if constexpr (std::is_same_v<Value, bool>) {
    return value;
  } else if constexpr (std::is_floating_point_v<Value>) {
    return static_cast<double>(value);
  } else if constexpr (std::is_integral_v<Value>) {
    return column.logical_type()->is_decimal() ? Literal(Int128{value}) : Literal(std::int64_t{value});
  } else if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
    return FromBytes({reinterpret_cast<const char*>(value.ptr), value.len}, column);
  } else {
    return FromBytes(
        {reinterpret_cast<const char*>(value.ptr), static_cast<std::size_t>(column.type_length())}, column);
  }
}

template <typename Reader>
void ReadAs(parquet::ColumnReader& reader, std::span<Literal> into) {
  const parquet::ColumnDescriptor& column = *reader.descr();
  std::array<std::int16_t, kBatchRows> levels{};
  std::array<typename Reader::T, kBatchRows> values{};
  while (!into.empty()) {
    std::int64_t present = 0;
    const std::int64_t count = static_cast<Reader&>(reader).ReadBatch(std::ssize(into), levels.data(),
                                                                      nullptr, values.data(), &present);
    if (count == 0) throw parquet::ParquetException("a column is shorter than its row group");
    for (std::int64_t row = 0, next = 0; row < count; ++row) {
      into[row] =
          levels[row] == column.max_definition_level() ? ToLiteral(values[next++], column) : Literal();
    }
    into = into.subspan(count);
  }
}

void Read(parquet::ColumnReader& reader, std::span<Literal> into) {
  WithPhysicalType(reader.type(), [&]<typename Physical>(Physical) {
    // IsComparable() has refused INT96.
    if constexpr (!std::is_same_v<Physical, parquet::Int96Type>)
      ReadAs<parquet::TypedColumnReader<Physical>>(reader, into);
  });
}

/// Files that were imported may hold times in other forms than Iceberg's, which would never compare equal.
bool IsComparable(const parquet::ColumnDescriptor& column) {
  return !HasOtherTimeUnit(column) && column.physical_type() != parquet::Type::INT96 &&
         column.max_repetition_level() == 0;
}

/// The position of each field among the file's leaves, or -1.
std::vector<int> FindColumns(const parquet::SchemaDescriptor& schema, const TableMetadata& table,
                             std::span<const int> field_ids, const std::string& location) {
  const std::optional<MappedField> mapping = NameMappingOf(table);
  std::vector<int> columns(field_ids.size(), -1);
  for (int column = 0; column < schema.num_columns(); ++column) {
    const std::optional<int> id = FieldIdOf(*schema.Column(column), mapping);
    for (std::size_t index = 0; index < field_ids.size(); ++index) {
      if (field_ids[index] != id) continue;
      if (!IsComparable(*schema.Column(column))) {
        throw Error(ErrorCode::kUnsupported, "deletes cannot be applied by the column '" +
                                                 schema.Column(column)->name() + "' of '" + location + "'");
      }
      columns[index] = column;
    }
  }
  return columns;
}

}  // namespace

void ReadLeaves(storage::ObjectStore& store, const TableMetadata& table, const DataFile& file,
                std::span<const int> field_ids, const std::function<void(std::span<const Literal>)>& visit) {
  const std::string location = table.Resolve(file.location);
  try {
    const auto reader = parquet::ParquetFileReader::Open(store.Open(location, table.SureSize(file)));
    const std::vector<int> columns = FindColumns(*reader->metadata()->schema(), table, field_ids, location);
    if (file.content != FileContent::kData && std::ranges::count(columns, -1) > 0) {
      throw Error(ErrorCode::kCorrupt, "the delete file '" + location + "' lacks a column that it must have");
    }
    std::vector<std::vector<Literal>> batch;
    batch.reserve(field_ids.size());
    for (const int id : field_ids) batch.emplace_back(kBatchRows, table.IdentityValue(file, id));
    std::vector<Literal> row(field_ids.size());

    for (int index = 0; index < reader->metadata()->num_row_groups(); ++index) {
      const std::shared_ptr<parquet::RowGroupReader> group = reader->RowGroup(index);
      std::vector<std::shared_ptr<parquet::ColumnReader>> readers;
      readers.reserve(columns.size());
      for (const int column : columns) readers.push_back(column < 0 ? nullptr : group->Column(column));
      for (std::int64_t left = group->metadata()->num_rows(); left > 0; left -= kBatchRows) {
        const auto count = static_cast<std::size_t>(std::min(left, kBatchRows));
        for (std::size_t leaf = 0; leaf < readers.size(); ++leaf) {
          if (readers[leaf] != nullptr) Read(*readers[leaf], std::span(batch[leaf]).first(count));
        }
        for (std::size_t at = 0; at < count; ++at) {
          for (std::size_t leaf = 0; leaf < row.size(); ++leaf) row[leaf] = batch[leaf][at];
          visit(row);
        }
      }
    }
  } catch (const parquet::ParquetException& error) {
    throw Error(ErrorCode::kCorrupt, "cannot read '" + location + "': " + error.what());
  }
}

}  // namespace tarn::iceberg
