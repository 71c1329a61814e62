#include "iceberg/data_file_writer.h"

#include <arrow/io/buffered.h>
#include <parquet/column_writer.h>
#include <parquet/exception.h>
#include <parquet/file_writer.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/uuid.h"
#include "iceberg/parquet_metrics.h"
#include "iceberg/parquet_schema.h"
#include "storage/arrow_status.h"

namespace tarn::iceberg {
namespace {

parquet::Compression::type CodecOf(const TableMetadata& table) {
  const std::string name = ToLower(table.Property("write.parquet.compression-codec", "zstd"));
  if (name == "zstd") return parquet::Compression::ZSTD;
  if (name == "snappy") return parquet::Compression::SNAPPY;
  if (name == "gzip") return parquet::Compression::GZIP;
  if (name == "none" || name == "uncompressed") return parquet::Compression::UNCOMPRESSED;
  throw Error(ErrorCode::kUnsupported, "cannot write Parquet with the compression '" + name + "'",
              Hint{"use zstd, snappy, gzip or uncompressed"});
}

std::shared_ptr<parquet::WriterProperties> PropertiesOf(const TableMetadata& table) {
  // Only PLAIN and dictionary encodings: Spark's vectorised Iceberg reader long refused the others.
  parquet::WriterProperties::Builder builder;
  builder.compression(CodecOf(table))
      ->disable_write_page_index()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->max_rows_per_page(256 * kKiB)
      ->max_statistics_size(256)
      ->write_batch_size(4096);
  return builder.build();
}

template <typename Writer>
void WriteAs(parquet::ColumnWriter* column, const LeafBatch& batch) {
  static_cast<Writer*>(column)->WriteBatch(batch.count, batch.definitions, batch.repetitions,
                                           static_cast<const typename Writer::T*>(batch.values));
}

template <typename Action>
void Guarded(const std::string& location, Action action) {
  try {
    action();
  } catch (const parquet::ParquetException& error) {
    throw Error(ErrorCode::kStorage, "cannot write " + location + ": " + error.what());
  }
}

}  // namespace

DataFileFormat::DataFileFormat(const TableMetadata& table, Schema schema)
    : schema_(std::move(schema)),
      spec_(table.spec()),
      data_folder_(table.Property("write.data.path", table.location + "/data")),
      target_size_(table.NumberProperty("write.target-file-size-bytes", 128 * kMiB)),
      parquet_schema_(ToParquetSchema(schema_)),
      properties_(PropertiesOf(table)) {}

DataFileWriter::DataFileWriter(storage::ObjectStore& store, const DataFileFormat& format,
                               std::vector<Literal> partition)
    : format_(format) {
  const std::string folder = partition.empty() ? "" : format.spec_.PathOf(partition, format.schema_) + "/";
  file_.location = format.data_folder_ + "/" + folder + NewUuid() + ".parquet";
  file_.spec_id = format.spec_.id;
  file_.partition = std::move(partition);
  object_ = store.Create(file_.location);
  // Parquet writes each page header and each column's last bytes on their own.
  sink_ = storage::Check(
      arrow::io::BufferedOutputStream::Create(128 * kKiB, arrow::default_memory_pool(), object_->stream()),
      "cannot write " + file_.location);
  Guarded(file_.location, [&] {
    parquet_ = parquet::ParquetFileWriter::Open(sink_, format.parquet_schema_, format.properties_);
  });
}

DataFileWriter::~DataFileWriter() = default;

void DataFileWriter::Write(int leaf, const LeafBatch& batch) {
  Guarded(file_.location, [&] {
    if (row_group_ == nullptr) row_group_ = parquet_->AppendBufferedRowGroup();
    parquet::ColumnWriter* column = row_group_->column(leaf);
    switch (column->type()) {
      case parquet::Type::BOOLEAN:
        return WriteAs<parquet::BoolWriter>(column, batch);
      case parquet::Type::INT32:
        return WriteAs<parquet::Int32Writer>(column, batch);
      case parquet::Type::INT64:
        return WriteAs<parquet::Int64Writer>(column, batch);
      case parquet::Type::FLOAT:
        return WriteAs<parquet::FloatWriter>(column, batch);
      case parquet::Type::DOUBLE:
        return WriteAs<parquet::DoubleWriter>(column, batch);
      default:
        return WriteAs<parquet::ByteArrayWriter>(column, batch);
    }
  });
}

void DataFileWriter::EndRowGroup() {
  if (row_group_ == nullptr) return;
  Guarded(file_.location, [&] { std::exchange(row_group_, nullptr)->Close(); });
}

std::int64_t DataFileWriter::EstimatedSize() const {
  const std::int64_t written = storage::Check(sink_->Tell(), "cannot write " + file_.location);
  if (row_group_ == nullptr) return written;
  const auto buffered = row_group_->estimated_buffered_stats();
  return written + row_group_->total_compressed_bytes() + row_group_->total_compressed_bytes_written() +
         buffered.value_bytes + buffered.dict_bytes;
}

void DataFileWriter::Finish() {
  EndRowGroup();
  Guarded(file_.location, [&] {
    parquet_->Close();
    DescribeParquetFile(*parquet_->metadata(), format_.schema_, file_);
  });
  parquet_.reset();
  storage::Check(sink_->Close(), "cannot write " + file_.location);
}

DataFile DataFileWriter::Commit() {
  file_.size = object_->Commit();
  return std::move(file_);
}

}  // namespace tarn::iceberg
