#pragma once

#include <duckdb/common/types/data_chunk.hpp>
#include <duckdb/main/query_result.hpp>
#include <duckdb/parser/parsed_expression.hpp>
#include <optional>

#include "iceberg/change_files.h"
#include "iceberg/data_file_writer.h"
#include "index/writer.h"

namespace tarn::engine {

/// Writes rows from DuckDB to a table's data files, one file at a time. Rows in any order land in the right
/// partition, but only rows that come partition by partition make few files: see PartitionOrder().
class TableWriter {
 public:
  /// Each finished file goes to `change`. Must not outlive the arguments. Several writers of one commit may
  /// share an `index`, which the caller then flushes.
  TableWriter(storage::ObjectStore& store, const iceberg::TableMetadata& table, iceberg::ChangeFiles& change,
              index::IndexWriter* index = nullptr);

  /// The chunk starts with the table's columns.
  void Write(duckdb::DataChunk& chunk);
  /// Ends the open file, which is otherwise lost, and indexes the files so far.
  void Flush();

  std::int64_t rows() const { return rows_; }
  std::int64_t files() const { return files_; }

 private:
  using Columns = duckdb::vector<duckdb::RecursiveUnifiedVectorFormat>;

  struct Source {
    std::vector<std::size_t> positions;  ///< Of the column, then of the field in each struct.
    const iceberg::Type* type = nullptr;
  };

  std::vector<iceberg::Literal> PartitionOf(const Columns& columns, duckdb::idx_t row) const;
  void WriteRun(const Columns& columns, duckdb::idx_t first, duckdb::idx_t end);
  void EndFile();

  storage::ObjectStore& store_;
  const iceberg::TableMetadata& table_;
  iceberg::ChangeFiles& change_;
  iceberg::DataFileFormat format_;
  std::optional<index::IndexWriter> own_index_;
  index::IndexWriter& index_;
  std::vector<std::optional<Source>> sources_;  ///< By partition field; none for a void one.
  std::vector<iceberg::Literal> partition_;
  std::optional<iceberg::DataFileWriter> file_;
  duckdb::idx_t group_rows_ = 0;
  std::int64_t group_start_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t files_ = 0;
};

/// Passes on each chunk of a query's rows, flat, and throws if the query fails.
void ForEachChunk(duckdb::QueryResult& result, const std::function<void(duckdb::DataChunk&)>& visit);

/// What to sort rows with the table's column names by, so that each partition's come together. Empty for an
/// unpartitioned table.
duckdb::vector<duckdb::unique_ptr<duckdb::ParsedExpression>> PartitionOrder(
    const iceberg::TableMetadata& table);

}  // namespace tarn::engine
