#include "iceberg/compression.h"

#include <arrow/util/compression.h>
#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>

#include "base/error.h"
#include "base/limits.h"
#include "storage/arrow_status.h"

namespace tarn::iceberg {
namespace {

constexpr int kDeflateLevel = 3;
constexpr std::size_t kFirstBufferSize = 256 * kKiB;
constexpr std::size_t kMaxDecompressedSize = 256 * kMiB;

[[noreturn]] void ThrowUndecodable() { throw Error(ErrorCode::kCorrupt, "it does not decompress"); }

std::optional<std::size_t> TrySnappy(std::string_view bytes, std::string& buffer) {
  constexpr std::size_t kCrcSize = 4;
  constexpr std::size_t kMaxExpansion = 32;  // Snappy's longest copy makes 64 bytes out of 3.
  if (bytes.size() <= kCrcSize) ThrowUndecodable();
  std::uint32_t crc = 0;
  for (const char byte : bytes.substr(bytes.size() - kCrcSize))
    crc = (crc << 8U) | static_cast<std::uint8_t>(byte);
  bytes.remove_suffix(kCrcSize);
  const auto codec =
      storage::Check(arrow::util::Codec::Create(arrow::Compression::SNAPPY), "cannot load Snappy");
  const auto size = codec->Decompress(std::ssize(bytes), reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                      std::ssize(buffer), reinterpret_cast<std::uint8_t*>(buffer.data()));
  if (!size.ok() && buffer.size() < bytes.size() * kMaxExpansion) return std::nullopt;
  if (!size.ok() || libdeflate_crc32(0, buffer.data(), static_cast<std::size_t>(*size)) != crc)
    ThrowUndecodable();
  return *size;
}

std::optional<std::size_t> TryZstd(std::string_view bytes, std::string& buffer) {
  const std::size_t size = ZSTD_decompress(buffer.data(), buffer.size(), bytes.data(), bytes.size());
  if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) return std::nullopt;
  if (ZSTD_isError(size) != 0) ThrowUndecodable();
  return size;
}

}  // namespace

std::string Deflate(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(kDeflateLevel), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string out(libdeflate_deflate_compress_bound(compressor.get(), bytes.size()), '\0');
  out.resize(
      libdeflate_deflate_compress(compressor.get(), bytes.data(), bytes.size(), out.data(), out.size()));
  return out;
}

Decompressor::Decompressor(Codec codec)
    : codec_(codec), inflater_(libdeflate_alloc_decompressor(), libdeflate_free_decompressor) {
  if (!inflater_) throw std::bad_alloc();
}

std::string_view Decompressor::Decompress(std::string_view bytes) {
  if (codec_ == Codec::kNone) return bytes;
  // Most of these formats do not state the result's size, and a stated one could not be trusted.
  if (buffer_.empty()) buffer_.resize(kFirstBufferSize);
  while (true) {
    if (const auto size = TryDecompress(bytes)) return {buffer_.data(), *size};
    if (buffer_.size() >= kMaxDecompressedSize) {
      throw Error(ErrorCode::kCorrupt, "it decompresses to more than the limit of 256 MiB");
    }
    buffer_.assign(buffer_.size() * 2, '\0');
  }
}

std::optional<std::size_t> Decompressor::TryDecompress(std::string_view bytes) {
  if (codec_ == Codec::kSnappyWithCrc) return TrySnappy(bytes, buffer_);
  if (codec_ == Codec::kZstd) return TryZstd(bytes, buffer_);
  const auto inflate = codec_ == Codec::kGzip ? libdeflate_gzip_decompress : libdeflate_deflate_decompress;
  std::size_t size = 0;
  const auto result =
      inflate(inflater_.get(), bytes.data(), bytes.size(), buffer_.data(), buffer_.size(), &size);
  if (result == LIBDEFLATE_INSUFFICIENT_SPACE) return std::nullopt;
  if (result != LIBDEFLATE_SUCCESS) ThrowUndecodable();
  return size;
}

}  // namespace tarn::iceberg
