#include "engine/file_chunks.h"

#include <parquet_reader.hpp>

namespace tarn::engine {
namespace {

/// With no `members` named, all of them are read.
void AddStoredColumns(const duckdb::ParquetColumnSchema& column,
                      const duckdb::vector<duckdb::ColumnIndex>& members, std::vector<std::size_t>& stored) {
  if (column.schema_type == duckdb::ParquetColumnSchemaType::COLUMN && column.children.empty())
    stored.push_back(column.column_index);
  for (const duckdb::ColumnIndex& member : members)
    AddStoredColumns(column.children.at(member.GetPrimaryIndex()), member.GetChildIndexes(), stored);
  if (!members.empty()) return;
  for (const duckdb::ParquetColumnSchema& child : column.children) AddStoredColumns(child, {}, stored);
}

bool IsFiltered(const duckdb::BaseFileReader& reader, duckdb::idx_t position) {
  if (!reader.filters) return false;
  const auto filter = reader.filters->filters.find(position);
  return filter != reader.filters->filters.end() &&
         filter->second->filter_type != duckdb::TableFilterType::OPTIONAL_FILTER;
}

}  // namespace

storage::ExpectedReads ChunksRead(duckdb::BaseFileReader& reader) {
  auto& file = reader.Cast<duckdb::ParquetReader>();
  storage::ExpectedReads chunks;
  std::vector<std::size_t> stored;
  for (duckdb::idx_t position = 0; position < file.column_indexes.size(); ++position) {
    const duckdb::ColumnIndex& read = file.column_indexes[position];
    if (!IsFiltered(reader, position))
      AddStoredColumns(file.root_schema->children.at(read.GetPrimaryIndex()), read.GetChildIndexes(), stored);
  }
  if (stored.size() < 2) return chunks;
  const auto file_size = static_cast<std::int64_t>(file.GetHandle().GetFileSize());
  for (const duckdb_parquet::RowGroup& group : file.GetFileMetadata()->row_groups) {
    std::vector<storage::ByteRange>& ranges = chunks.emplace_back();
    for (const std::size_t column : stored) {
      // What a damaged footer says is left for DuckDB to refuse.
      if (column >= group.columns.size()) continue;
      const duckdb_parquet::ColumnMetaData& chunk = group.columns[column].meta_data;
      const std::int64_t begin =
          chunk.dictionary_page_offset > 0 ? chunk.dictionary_page_offset : chunk.data_page_offset;
      const std::int64_t size = chunk.total_compressed_size;
      if (begin > 0 && size > 0 && size <= file_size - begin) ranges.push_back({begin, begin + size});
    }
  }
  return chunks;
}

}  // namespace tarn::engine
