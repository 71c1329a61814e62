#include "index/stored_terms.h"

#include <arrow/io/interfaces.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <array>

namespace tarn::index {
namespace {

constexpr std::int64_t kBatchValues = 1024;

void AddColumn(parquet::RowGroupReader& group, int column, int slot, FileTerms& terms) {
  const auto reader = std::static_pointer_cast<parquet::ByteArrayReader>(group.Column(column));
  std::array<std::int16_t, kBatchValues> definitions{};
  std::array<std::int16_t, kBatchValues> repetitions{};
  std::array<parquet::ByteArray, kBatchValues> values{};
  for (std::int64_t left = group.metadata()->ColumnChunk(column)->num_values(); left > 0;) {
    std::int64_t present = 0;
    const std::int64_t count =
        reader->ReadBatch(kBatchValues, definitions.data(), repetitions.data(), values.data(), &present);
    if (count == 0) throw parquet::ParquetException("a column is shorter than its footer says");
    terms.Add(slot, std::span(values).first(present));
    left -= count;
  }
}

std::optional<StoredTerms> Read(const Folder& folder, const iceberg::TableMetadata& table,
                                const iceberg::DataFile& file) {
  parquet::ReaderProperties properties;
  properties.set_page_checksum_verification(true);
  const auto reader = parquet::ParquetFileReader::Open(
      folder.store.Open(table.Resolve(file.location), table.SureSize(file)), properties);
  const parquet::SchemaDescriptor& schema = *reader->metadata()->schema();
  StoredTerms stored{FileTerms(folder), std::max(table.last_column_id, table.schema().HighestFieldId())};

  std::vector<std::pair<int, int>> slots_by_column;
  for (int column = 0; column < schema.num_columns(); ++column) {
    const int id = schema.Column(column)->schema_node()->field_id();
    const int slot = stored.terms.SlotFor(id);
    if (id < 0 || (slot >= 0 && !schema.Column(column)->logical_type()->is_string())) return std::nullopt;
    if (slot >= 0) slots_by_column.emplace_back(column, slot);
    stored.highest_field_id = std::max(stored.highest_field_id, id);
  }
  for (int index = 0; index < reader->metadata()->num_row_groups(); ++index) {
    folder.ThrowIfCancelled();
    const std::shared_ptr<parquet::RowGroupReader> group = reader->RowGroup(index);
    for (const auto& [column, slot] : slots_by_column) AddColumn(*group, column, slot, stored.terms);
  }
  // A file may leave out a column by which it is partitioned.
  for (const IndexedField& field : folder.fields) {
    const iceberg::Literal value = table.IdentityValue(file, field.id);
    if (const auto* text = std::get_if<std::string>(&value))
      stored.terms.Add(stored.terms.SlotFor(field.id), std::array{parquet::ByteArray(*text)});
  }
  stored.terms.Pack();
  return stored;
}

}  // namespace

std::optional<StoredTerms> ReadTerms(const Folder& folder, const iceberg::TableMetadata& table,
                                     const iceberg::DataFile& file) {
  try {
    return Read(folder, table, file);
  } catch (const parquet::ParquetException&) {
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    return std::nullopt;
  }
}

}  // namespace tarn::index
