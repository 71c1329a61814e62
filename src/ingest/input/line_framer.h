#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "ingest/input/framer.h"

namespace tarn::ingest {

/// Frames each line that is a record. A format whose records may span lines derives from it.
class LineFramer : public Framer {
 public:
  LineFramer(const FormatSpec& format, const Limits& limits, Layouts& layouts, LayoutId layout)
      : format_(format), limits_(limits), layouts_(layouts), layout_(layout) {}

  std::size_t Split(std::string_view window, bool at_end, std::vector<Frame>& frames) override;

 protected:
  /// Sees the input's start until it returns true.
  virtual bool Begin(std::string_view window, bool at_end);
  /// The size of the record that `text` starts with, or nothing if that depends on more than `text`.
  virtual std::optional<std::size_t> RecordSize(std::string_view /*text*/, std::size_t line_size,
                                                bool /*whole*/) const {
    return line_size;
  }
  /// The layout of a record, or nothing for a header, a comment or the like.
  virtual std::optional<LayoutId> Classify(std::string_view record, std::int64_t line);

  bool IsComment(std::string_view line) const {
    return !format_.comment.empty() && line.starts_with(format_.comment);
  }

  const FormatSpec& format_;
  Limits limits_;
  Layouts& layouts_;
  LayoutId layout_;
  char terminator_ = '\n';

 private:
  void Take(std::string_view window, std::size_t begin, std::size_t end, std::vector<Frame>& frames);

  std::int64_t line_ = 1;
  bool skipping_ = false;  ///< Inside a line that is too large.
};

std::unique_ptr<Framer> MakeCsvFramer(const FormatSpec& format, const Limits& limits, Layouts& layouts,
                                      LayoutId layout);

/// Frames an input that starts like JSON as JSON, and any other with `lines`. Lines between its JSON
/// records have the default layout if the format has patterns.
std::unique_ptr<Framer> MakeJsonOrLinesFramer(const FormatSpec& format, const Limits& limits,
                                              std::unique_ptr<Framer> lines);

}  // namespace tarn::ingest
