#include "storage/arrow_streams.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/limits.h"
#include "storage/arrow_status.h"

namespace tarn::storage {
namespace {

constexpr std::size_t kWriteBufferSize = 64 * kKiB;

arrow::Status ToStatus(const Error& error) {
  return {arrow::StatusCode::IOError, error.what(), std::make_shared<ErrorDetail>(error)};
}

class InputFile final : public arrow::io::RandomAccessFile {
 public:
  InputFile(std::int64_t size, RangeReader read) : size_(size), read_(std::move(read)) {}

  arrow::Status Close() override {
    read_ = nullptr;
    return arrow::Status::OK();
  }
  bool closed() const override { return !read_; }
  arrow::Result<std::int64_t> GetSize() override { return size_; }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Seek(std::int64_t position) override {
    ARROW_RETURN_NOT_OK(Available(position, 0));
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<std::int64_t> Read(std::int64_t wanted, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const std::int64_t count, ReadAt(position_, wanted, out));
    position_ += count;
    return count;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t wanted) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, ReadAt(position_, wanted));
    position_ += buffer->size();
    return buffer;
  }

  arrow::Result<std::int64_t> ReadAt(std::int64_t position, std::int64_t wanted, void* out) override {
    return ReadAt(position, wanted, /*allow_short_read=*/true, out);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t position, std::int64_t wanted) override {
    return ReadAt(position, wanted, /*allow_short_read=*/true);
  }

  arrow::Result<std::int64_t> ReadAt(std::int64_t position, std::int64_t wanted, bool allow_short_read,
                                     void* out) override {
    ARROW_ASSIGN_OR_RAISE(const std::int64_t count, Available(position, wanted, allow_short_read));
    try {
      if (count > 0) read_(position, {static_cast<char*>(out), static_cast<std::size_t>(count)});
    } catch (const Error& error) {
      return ToStatus(error);
    }
    return count;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t position, std::int64_t wanted,
                                                       bool allow_short_read) override {
    ARROW_ASSIGN_OR_RAISE(const std::int64_t count, Available(position, wanted, allow_short_read));
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(count));
    ARROW_RETURN_NOT_OK(ReadAt(position, count, buffer->mutable_data()));
    return buffer;
  }

 private:
  arrow::Result<std::int64_t> Available(std::int64_t position, std::int64_t wanted,
                                        bool allow_short_read = true) const {
    if (closed()) return arrow::Status::Invalid("the file is closed");
    if (position < 0 || wanted < 0) return arrow::Status::Invalid("a position or a length is negative");
    const std::int64_t count = std::clamp<std::int64_t>(size_ - position, 0, wanted);
    if (count < wanted && !allow_short_read) return arrow::Status::IOError("the file is too short");
    return count;
  }

  std::int64_t size_;
  RangeReader read_;
  std::int64_t position_ = 0;
};

class StagedStream final : public arrow::io::OutputStream {
 public:
  explicit StagedStream(std::unique_ptr<Staging> staging) : staging_(std::move(staging)) {}

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t count) override {
    if (closed_) return arrow::Status::Invalid("the file is closed");
    const std::string_view bytes(static_cast<const char*>(data), static_cast<std::size_t>(count));
    try {
      if (buffer_.size() + bytes.size() > kWriteBufferSize) Drain();
      if (bytes.size() >= kWriteBufferSize) {
        staging_->Append(bytes);
      } else {
        buffer_ += bytes;
      }
    } catch (const Error& error) {
      failure_ = error;
      return ToStatus(error);
    }
    size_ += count;
    return arrow::Status::OK();
  }
  arrow::Status Close() override {
    closed_ = true;
    return arrow::Status::OK();
  }
  bool closed() const override { return closed_; }
  arrow::Result<std::int64_t> Tell() const override { return size_; }

  std::int64_t Publish() {
    if (!staging_) throw Error(ErrorCode::kInternal, "an object was committed twice");
    closed_ = true;
    const std::unique_ptr<Staging> staging = std::move(staging_);
    if (failure_) throw Error(*failure_);
    staging->Append(std::exchange(buffer_, {}));
    staging->Publish();
    return size_;
  }

  void Discard() {
    closed_ = true;
    staging_.reset();
  }

 private:
  void Drain() {
    staging_->Append(buffer_);
    buffer_.clear();
  }

  std::unique_ptr<Staging> staging_;
  std::string buffer_;
  std::int64_t size_ = 0;
  bool closed_ = false;
  std::optional<Error> failure_;
};

class StagedWriter final : public ObjectWriter {
 public:
  explicit StagedWriter(std::unique_ptr<Staging> staging)
      : stream_(std::make_shared<StagedStream>(std::move(staging))) {}
  // Somebody else may still hold the stream.
  ~StagedWriter() override { stream_->Discard(); }

  std::shared_ptr<arrow::io::OutputStream> stream() override { return stream_; }
  std::int64_t Commit() override { return stream_->Publish(); }

 private:
  std::shared_ptr<StagedStream> stream_;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> MakeInputFile(std::int64_t size, RangeReader read) {
  return std::make_shared<InputFile>(size, std::move(read));
}

std::unique_ptr<ObjectWriter> MakeObjectWriter(std::unique_ptr<Staging> staging) {
  return std::make_unique<StagedWriter>(std::move(staging));
}

}  // namespace tarn::storage
