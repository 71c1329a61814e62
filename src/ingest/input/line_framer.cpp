#include "ingest/input/framer.h"

namespace tarn::ingest {
namespace {

class LineFramer final : public Framer {
 public:
  LineFramer(const FormatSpec& format, const Limits& limits, Layouts& layouts, LayoutId layout)
      : format_(format), limits_(limits), layouts_(layouts), layout_(layout) {}

  std::size_t Split(std::string_view window, bool at_end, std::vector<Frame>& frames) override {
    if (line_ == 1 && !skipping_) terminator_ = EndsLinesWithCr(window) ? '\r' : '\n';
    std::size_t at = 0;
    while (at < window.size()) {
      if (frames.size() >= kMostFrames) return at;
      const std::size_t end = std::min(window.find(terminator_, at), window.size());
      const bool terminated = end < window.size();
      const bool too_large = end - at > Patience(limits_) + kByteOrderMark.size() + 1;
      if (!terminated && !at_end && !too_large && !skipping_) return at;
      if (!skipping_)
        Take(window, {.begin = at, .end = end, .line = line_, .unterminated = !terminated}, frames);
      skipping_ = !terminated;
      line_ += terminated ? 1 : 0;
      at = end + 1;
    }
    return window.size();
  }

 private:
  static bool EndsLinesWithCr(std::string_view start) {
    return start.find('\n') == std::string_view::npos &&
           start.substr(0, start.size() - 1).find('\r') != std::string_view::npos;
  }

  void Take(std::string_view window, Frame frame, std::vector<Frame>& frames) {
    if (window.substr(frame.begin).starts_with(kByteOrderMark)) frame.begin += kByteOrderMark.size();
    while (frame.end > frame.begin && window[frame.end - 1] == '\r') --frame.end;
    const std::string_view line = window.substr(frame.begin, frame.end - frame.begin);
    frame.form.layout = layout_;
    if (line.size() > limits_.record_size) {
      CutShort(frame, line.size());
    } else if (line.starts_with('{')) {
      frame.form = {.layout = kJsonLayout, .spaced = true};
    } else if ((line.empty() || line[0] < '0' || line[0] > '9') && !IsRecord(line)) {
      return;
    }
    frames.push_back(frame);
  }

  bool IsRecord(std::string_view line) {
    if (line.find_first_not_of(" \t,;\"") == std::string_view::npos) return false;
    if (const std::optional<LayoutId> header = layouts_.Recognise(line)) {
      layout_ = *header;
      return false;
    }
    return format_.comment.empty() || !line.starts_with(format_.comment);
  }

  const FormatSpec& format_;
  Limits limits_;
  Layouts& layouts_;
  LayoutId layout_;
  char terminator_ = '\n';
  std::int64_t line_ = 1;
  bool skipping_ = false;  ///< Inside a line that is too large.
};

}  // namespace

std::unique_ptr<Framer> MakeLineFramer(const FormatSpec& format, const Limits& limits, Layouts& layouts,
                                       LayoutId layout) {
  return std::make_unique<LineFramer>(format, limits, layouts, layout);
}

}  // namespace tarn::ingest
