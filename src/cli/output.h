#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tarn::cli {

/// Where results go: standard output, or a file that appears only when it is complete.
/// A failed write throws kStorage, and one that Ctrl-C interrupts throws kCancelled.
class Output {
 public:
  /// Standard output.
  Output() = default;
  explicit Output(const std::filesystem::path& file);
  /// Before Commit(), it leaves the file as it was.
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void Write(std::string_view bytes);
  void Flush();
  /// Drops what has not been flushed.
  void Discard() { buffer_.clear(); }
  /// Flushes, and durably puts a file in its place.
  void Commit();

  int descriptor() const { return descriptor_; }
  /// A write failed because the pipe's reader, such as `head`, has had enough.
  bool reader_gone() const { return reader_gone_; }

 private:
  [[noreturn]] void Fail();

  int descriptor_ = 1;
  std::string name_ = "standard output";
  std::filesystem::path target_;
  std::filesystem::path partial_;
  std::string buffer_;
  bool reader_gone_ = false;
};

}  // namespace tarn::cli
