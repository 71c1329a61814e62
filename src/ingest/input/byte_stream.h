#pragma once

#include <arrow/io/type_fwd.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace tarn::ingest {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// Fills `into`, or all that is left. Throws kInvalidInput if the content is damaged or cut short.
  virtual std::size_t Read(std::span<char> into) = 0;
  /// How much of the stored file has been read.
  virtual std::int64_t position() const = 0;
  /// Whether damage anywhere in the file shows only when reading gets there.
  virtual bool encoded() const = 0;
};

/// The file's content as text, told by its first bytes and not its name: gzip and zstd are decompressed,
/// and Parquet becomes a JSON object a row. Throws kInvalidInput for formats that are none of these.
std::unique_ptr<ByteStream> OpenContent(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                                        bool remote);

}  // namespace tarn::ingest
