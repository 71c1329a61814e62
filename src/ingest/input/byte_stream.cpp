#include "ingest/input/byte_stream.h"

#include <arrow/io/interfaces.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <array>
#include <string_view>

#include "base/error.h"
#include "ingest/decode/arena.h"
#include "ingest/input/parquet_rows.h"
#include "storage/arrow_status.h"

namespace tarn::ingest {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kGzipMagic = "\x1f\x8b";
/// Enough for any gzip header's usual fields, which ISA-L wants in one piece.
constexpr std::size_t kPeekSize = 4 * kKiB;

[[noreturn]] void Refuse(const std::string& cause) { throw Error(ErrorCode::kInvalidInput, cause); }

class FileStream final : public ByteStream {
 public:
  explicit FileStream(std::shared_ptr<arrow::io::RandomAccessFile> file)
      : file_(std::move(file)), size_(storage::Check(file_->GetSize(), "cannot read")) {}

  std::size_t Read(std::span<char> into) override {
    const std::int64_t wanted = std::min(static_cast<std::int64_t>(into.size()), size_ - position_);
    if (wanted == 0) return 0;
    if (storage::Check(file_->ReadAt(position_, wanted, into.data()), "cannot read") != wanted) {
      Refuse("the file shrank while it was being read");
    }
    position_ += wanted;
    return wanted;
  }

  std::int64_t position() const override { return position_; }
  bool encoded() const override { return false; }

 private:
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::int64_t size_;
  std::int64_t position_ = 0;
};

/// Lets a reader look at bytes before it takes them.
class BufferedStream final : public ByteStream {
 public:
  BufferedStream(std::unique_ptr<ByteStream> inner, std::size_t capacity)
      : inner_(std::move(inner)), buffer_(capacity) {}

  /// At least `least` bytes, unless the stream ends first.
  std::string_view Peek(std::size_t least) {
    if (ahead_.size() < least) {
      const std::size_t kept = ahead_.size();
      if (kept > 0) std::memmove(buffer_.data(), ahead_.data(), kept);
      ahead_ = {buffer_.data(), kept + inner_->Read({buffer_.data() + kept, buffer_.size() - kept})};
    }
    return ahead_;
  }

  void Skip(std::size_t count) { ahead_.remove_prefix(count); }

  std::size_t Read(std::span<char> into) override {
    const std::size_t copied = ahead_.copy(into.data(), into.size());
    Skip(copied);
    return copied + inner_->Read(into.subspan(copied));
  }

  std::int64_t position() const override { return inner_->position(); }
  bool encoded() const override { return inner_->encoded(); }

 private:
  std::unique_ptr<ByteStream> inner_;
  PaddedBuffer buffer_;
  std::string_view ahead_;
};

class Decompressor : public ByteStream {
 public:
  explicit Decompressor(std::unique_ptr<BufferedStream> input) : input_(std::move(input)) {}

  std::int64_t position() const override { return input_->position(); }
  bool encoded() const override { return true; }

 protected:
  std::unique_ptr<BufferedStream> input_;
};

class GzipStream final : public Decompressor {
 public:
  using Decompressor::Decompressor;

  std::size_t Read(std::span<char> into) override {
    std::size_t size = 0;
    while (size < into.size() && (inside_member_ || StartMember())) {
      const std::string_view input = input_->Peek(1);
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): ISA-L only reads it
      state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
      state_.avail_in = static_cast<std::uint32_t>(input.size());
      state_.next_out = reinterpret_cast<std::uint8_t*>(into.data() + size);
      const auto room = static_cast<std::uint32_t>(std::min(into.size() - size, kGiB));
      state_.avail_out = room;
      if (isal_inflate(&state_) != ISAL_DECOMP_OK) Refuse("the gzip data is damaged");
      input_->Skip(input.size() - state_.avail_in);
      size += room - state_.avail_out;
      inside_member_ = state_.block_state != ISAL_BLOCK_FINISH;
      if (inside_member_ && input.empty() && state_.avail_out > 0) Refuse("the gzip data is truncated");
    }
    return size;
  }

 private:
  bool StartMember() {
    // Tape tools pad a file with zeros.
    while (input_->Peek(kPeekSize).starts_with('\0')) input_->Skip(1);
    const std::string_view next = input_->Peek(kPeekSize);
    if (next.empty()) return false;
    if (!kGzipMagic.starts_with(next.substr(0, 2))) Refuse("the gzip data is followed by something else");
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
    return true;
  }

  inflate_state state_{};
  bool inside_member_ = false;
};

class ZstdStream final : public Decompressor {
 public:
  using Decompressor::Decompressor;

  std::size_t Read(std::span<char> into) override {
    ZSTD_outBuffer output{into.data(), into.size(), 0};
    while (output.pos < output.size) {
      const std::string_view bytes = input_->Peek(1);
      if (bytes.empty() && !inside_frame_) break;
      ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
      const std::size_t result = ZSTD_decompressStream(context_.get(), &output, &input);
      if (ZSTD_isError(result) != 0)
        Refuse(fmt::format("the zstd data cannot be read ({})", ZSTD_getErrorName(result)));
      input_->Skip(input.pos);
      inside_frame_ = result != 0;
      if (inside_frame_ && bytes.empty() && output.pos < output.size) Refuse("the zstd data is truncated");
    }
    return output.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool inside_frame_ = false;
};

bool IsZstd(std::string_view start) {
  const bool skippable_frame =
      start.size() >= 4 && (start[0] & 0xf0) == 0x50 && start.substr(1, 3) == "\x2a\x4d\x18";
  return skippable_frame || start.starts_with("\x28\xb5\x2f\xfd");
}

/// Without this, such a file would become a heap of quarantined fragments.
void RefuseOtherFormats(std::string_view start) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kFormats = {{
      {"PK\x03\x04", "a zip archive; unpack it first"},
      {"7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
      {"BZh", "compressed with bzip2; decompress it first"},
      {"\xfd"
       "7zXZ",
       "compressed with xz; decompress it first"},
      {"\x04\x22\x4d\x18", "compressed with LZ4; decompress it first"},
      {"PAR1", "Parquet inside a compressed file; decompress it first"},
      {"\xff\xfe", "UTF-16 or UTF-32 text; convert it to UTF-8"},
      {"\xfe\xff", "UTF-16 text; convert it to UTF-8"},
      {"\0\0\xfe\xff"sv, "UTF-32 text; convert it to UTF-8"},
  }};
  for (const auto& [magic, what] : kFormats) {
    if (start.starts_with(magic)) Refuse(fmt::format("the file is {}", what));
  }
  if (start.size() > 263 && (start.substr(257, 6) == "ustar\0"sv || start.substr(257, 8) == "ustar  \0"sv) &&
      start[99] == '\0') {
    Refuse("the file is a tar archive; unpack it first");
  }
}

}  // namespace

std::unique_ptr<ByteStream> OpenContent(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                                        bool remote) {
  auto stream =
      std::make_unique<BufferedStream>(std::make_unique<FileStream>(file), remote ? 8 * kMiB : 256 * kKiB);
  if (stream->Peek(kPeekSize).starts_with("PAR1")) return OpenParquetRows(file);
  // Delivery streams often compress what was compressed already.
  for (int layer = 0;; ++layer) {
    const std::string_view start = stream->Peek(kPeekSize);
    const bool gzip = start.starts_with(kGzipMagic);
    if (!gzip && !IsZstd(start)) break;
    if (layer == 3) Refuse("the file is compressed more than three times");
    std::unique_ptr<ByteStream> inner;
    if (gzip) {
      inner = std::make_unique<GzipStream>(std::move(stream));
    } else {
      inner = std::make_unique<ZstdStream>(std::move(stream));
    }
    stream = std::make_unique<BufferedStream>(std::move(inner), 4 * kPeekSize);
  }
  RefuseOtherFormats(stream->Peek(kPeekSize));
  return stream;
}

}  // namespace tarn::ingest
