#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct libdeflate_decompressor;

namespace tarn::iceberg {

/// How a metadata file or an Avro block is compressed.
enum class Codec : std::uint8_t { kNone, kDeflate, kGzip, kSnappyWithCrc, kZstd };

/// Raw deflate, with no zlib or gzip wrapping.
std::string Deflate(std::string_view bytes);

class Decompressor {
 public:
  explicit Decompressor(Codec codec);

  /// The result is valid until the next call. Throws kCorrupt, also if it would exceed 256 MiB.
  std::string_view Decompress(std::string_view bytes);

 private:
  /// The size of the result, or nothing if the buffer is too small.
  std::optional<std::size_t> TryDecompress(std::string_view bytes);

  Codec codec_;
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
  std::string buffer_;
};

}  // namespace tarn::iceberg
