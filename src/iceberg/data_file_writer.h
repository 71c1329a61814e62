#pragma once

#include <parquet/type_fwd.h>
#include <parquet/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "iceberg/column_chunk.h"
#include "iceberg/data_file.h"
#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace parquet {
class FileMetaDataBuilder;
class RowGroupMetaDataBuilder;
}  // namespace parquet

namespace tarn::iceberg {

/// What the data files of one table and schema have in common. Immutable.
class DataFileFormat {
 public:
  /// `schema` is the table's, a part of it with the same ids, or a delete file's. The partition spec is by
  /// default the table's present one.
  DataFileFormat(const TableMetadata& table, Schema schema, std::optional<int> spec_id = std::nullopt);

  std::int64_t target_size() const { return target_size_; }

 private:
  friend class DataFileWriter;

  storage::WriteOptions options_;
  Schema schema_;
  Schema partition_sources_;
  PartitionSpec spec_;
  std::string data_folder_;
  std::int64_t target_size_;
  std::shared_ptr<parquet::SchemaDescriptor> parquet_schema_;
  ChunkProperties properties_;
};

/// Writes one Parquet data file. Destroyed before Commit(), it leaves nothing behind.
class DataFileWriter {
 public:
  DataFileWriter(storage::ObjectStore& store, const DataFileFormat& format, std::vector<Literal> partition,
                 std::unique_ptr<TextWatcher> watcher = nullptr);
  ~DataFileWriter();
  DataFileWriter(const DataFileWriter&) = delete;
  DataFileWriter& operator=(const DataFileWriter&) = delete;

  /// Adds to the open row group, which stays in memory until it ends. Leaves count from 0, depth first.
  /// Every leaf must have been given the same rows by the end of the row group.
  void Write(int leaf, const LeafBatch& batch);
  void EndRowGroup();

  /// What the file would take if it ended now; high rather than low while a row group is open.
  std::int64_t EstimatedSize() const;

  /// Writes the footer. Nothing may be added afterwards.
  void Finish();
  /// After Finish(), makes the file durable and describes it. Waits on storage, not on the processor.
  DataFile Commit();

 private:
  const DataFileFormat& format_;
  std::unique_ptr<TextWatcher> watcher_;
  DataFile file_;
  std::unique_ptr<storage::ObjectWriter> object_;
  std::shared_ptr<arrow::io::OutputStream> sink_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  parquet::RowGroupMetaDataBuilder* row_group_ = nullptr;
  std::vector<std::unique_ptr<ColumnChunk>> chunks_;  ///< Of the open row group.
};

}  // namespace tarn::iceberg
