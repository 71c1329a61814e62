#include "iceberg/data_file_writer.h"

#include <arrow/io/buffered.h>
#include <parquet/exception.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>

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

ChunkProperties PropertiesOf(const TableMetadata& table) {
  // Only PLAIN and dictionary encodings: Spark's vectorised Iceberg reader long refused the others.
  parquet::WriterProperties::Builder builder;
  builder.compression(CodecOf(table))
      ->disable_write_page_index()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->max_rows_per_page(256 * kKiB)
      ->max_statistics_size(256)
      ->write_batch_size(4096);
  return {.usual = builder.build(), .plain = builder.disable_dictionary()->build()};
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

DataFileFormat::DataFileFormat(const TableMetadata& table, Schema schema, std::optional<int> spec_id)
    : options_(table.write_options),
      schema_(std::move(schema)),
      partition_sources_(table.schema()),
      spec_(table.SpecById(spec_id.value_or(table.default_spec_id))),
      data_folder_(table.Property("write.data.path", table.location + "/data")),
      target_size_(table.NumberProperty("write.target-file-size-bytes", 128 * kMiB)),
      parquet_schema_(std::make_shared<parquet::SchemaDescriptor>()),
      properties_(PropertiesOf(table)) {
  parquet_schema_->Init(ToParquetSchema(schema_));
}

DataFileWriter::DataFileWriter(storage::ObjectStore& store, const DataFileFormat& format,
                               std::vector<Literal> partition, std::unique_ptr<TextWatcher> watcher)
    : format_(format), watcher_(std::move(watcher)) {
  const std::string folder =
      partition.empty() ? "" : format.spec_.PathOf(partition, format.partition_sources_) + "/";
  file_.location = format.data_folder_ + "/" + folder + NewUuid() + ".parquet";
  file_.spec_id = format.spec_.id;
  file_.partition = std::move(partition);
  object_ = store.Create(file_.location, format.options_);
  // Parquet writes each page header and each column's last bytes on their own.
  sink_ = storage::Check(
      arrow::io::BufferedOutputStream::Create(128 * kKiB, arrow::default_memory_pool(), object_->stream()),
      "cannot write " + file_.location);
  storage::Check(sink_->Write(parquet::kParquetMagic, sizeof parquet::kParquetMagic),
                 "cannot write " + file_.location);
  footer_ = parquet::FileMetaDataBuilder::Make(format.parquet_schema_.get(), format.properties_.usual);
}

DataFileWriter::~DataFileWriter() = default;

void DataFileWriter::Write(int leaf, const LeafBatch& batch) {
  Guarded(file_.location, [&] {
    if (chunks_.empty()) {
      row_group_ = footer_->AppendRowGroup();
      for (int column = 0; column < row_group_->num_columns(); ++column) {
        chunks_.push_back(
            ColumnChunk::Make(*row_group_->NextColumnChunk(), format_.properties_, sink_, watcher_.get()));
      }
    }
    chunks_[leaf]->Write(batch);
  });
}

void DataFileWriter::EndRowGroup() {
  if (chunks_.empty()) return;
  Guarded(file_.location, [&] {
    const std::int64_t rows = chunks_.front()->rows();
    std::int64_t size = 0;
    for (std::unique_ptr<ColumnChunk>& chunk : chunks_) {
      if (chunk->rows() != rows)
        throw Error(ErrorCode::kInternal, "the columns of a row group differ in length");
      size += chunk->Close();
    }
    chunks_.clear();
    row_group_->set_num_rows(rows);
    row_group_->Finish(size);
  });
  if (watcher_ != nullptr) watcher_->EndRowGroup();
}

std::int64_t DataFileWriter::EstimatedSize() const {
  std::int64_t size = storage::Check(sink_->Tell(), "cannot write a data file");
  for (const std::unique_ptr<ColumnChunk>& chunk : chunks_) size += chunk->EstimatedSize();
  return size;
}

void DataFileWriter::Finish() {
  EndRowGroup();
  Guarded(file_.location, [&] {
    const std::unique_ptr<parquet::FileMetaData> footer = footer_->Finish();
    parquet::WriteFileMetaData(*footer, sink_.get());
    DescribeParquetFile(*footer, format_.schema_, file_);
  });
  footer_.reset();
  storage::Check(sink_->Close(), "cannot write " + file_.location);
}

DataFile DataFileWriter::Commit() {
  file_.size = object_->Commit();
  if (watcher_ != nullptr) watcher_->EndFile(file_);
  return std::move(file_);
}

}  // namespace tarn::iceberg
