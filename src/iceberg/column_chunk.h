#pragma once

#include <arrow/io/type_fwd.h>
#include <parquet/type_fwd.h>

#include <cstdint>
#include <memory>

#include "iceberg/leaf_batch.h"
#include "iceberg/text_watcher.h"

namespace parquet {
class ColumnChunkMetaDataBuilder;
}

namespace tarn::iceberg {

/// The writer properties of a file, with dictionaries and without.
struct ChunkProperties {
  std::shared_ptr<parquet::WriterProperties> usual;
  std::shared_ptr<parquet::WriterProperties> plain;
};

/// One column of one row group, held in memory until it is closed.
///
/// Most OCSF columns are NULL, constant or one of a few labels, and Arrow's column writer spends as much on
/// each such value as on real data. So a chunk starts as codes into a dictionary, which go to Arrow's page
/// writer directly. One with many distinct values is handed over to the column writer.
class ColumnChunk {
 public:
  /// The arguments must outlive the chunk. `watcher` may be null.
  static std::unique_ptr<ColumnChunk> Make(parquet::ColumnChunkMetaDataBuilder& metadata,
                                           const ChunkProperties& properties,
                                           const std::shared_ptr<arrow::io::OutputStream>& sink,
                                           TextWatcher* watcher);
  virtual ~ColumnChunk() = default;

  virtual void Write(const LeafBatch& batch) = 0;
  virtual std::int64_t rows() const = 0;
  /// High rather than low.
  virtual std::int64_t EstimatedSize() const = 0;
  /// Writes the chunk to the sink, and returns its size before compression.
  virtual std::int64_t Close() = 0;
};

}  // namespace tarn::iceberg
