#pragma once

#include <memory>

#include "ingest/input/byte_stream.h"

namespace tarn::ingest {

/// A Parquet file as one JSON object a line, without its nulls. The ledger hashes this text, so a change
/// to how a value is spelled would make stored files look new.
std::unique_ptr<ByteStream> OpenParquetRows(const std::shared_ptr<arrow::io::RandomAccessFile>& file);

}  // namespace tarn::ingest
