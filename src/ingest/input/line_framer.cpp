#include "ingest/input/line_framer.h"

namespace tarn::ingest {

std::size_t LineFramer::Split(std::string_view window, bool at_end, std::vector<Frame>& frames) {
  if (line_ == 1 && !skipping_ && !Begin(window, at_end)) return 0;
  const std::size_t longest = Patience(limits_) + kByteOrderMark.size() + 1;
  std::size_t at = 0;
  while (at < window.size()) {
    if (frames.size() >= kMostFrames) return at;
    std::size_t end = std::min(window.find(terminator_, at), window.size());
    std::int64_t lines = 1;
    if (end == window.size()) {
      if (!at_end && end - at <= longest && !skipping_) return at;
    } else if (!skipping_) {
      const std::size_t begin =
          at + (window.substr(at).starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
      const std::string_view text = window.substr(begin);
      const std::optional<std::size_t> size = RecordSize(text, end - begin, at_end);
      if (!size && text.size() <= longest) return at;
      const std::string_view more = window.substr(end, begin + size.value_or(end - begin) - end);
      lines += std::ranges::count(more, terminator_);
      end += more.size();
    }
    const bool terminated = end < window.size();
    if (!skipping_) Take(window, at, end, frames);
    skipping_ = !terminated;
    line_ += terminated ? lines : 0;
    at = end + 1;
  }
  return window.size();
}

bool LineFramer::Begin(std::string_view window, bool /*at_end*/) {
  // The last byte may be half of a CRLF.
  const bool only_cr = window.find('\n') == std::string_view::npos &&
                       window.substr(0, window.size() - 1).find('\r') != std::string_view::npos;
  terminator_ = only_cr ? '\r' : '\n';
  return true;
}

void LineFramer::Take(std::string_view window, std::size_t begin, std::size_t end,
                      std::vector<Frame>& frames) {
  const bool unterminated = end == window.size();
  if (window.substr(begin).starts_with(kByteOrderMark)) begin += kByteOrderMark.size();
  while (end > begin && window[end - 1] == '\r') --end;
  const std::string_view record = window.substr(begin, end - begin);
  const bool too_large = record.size() > limits_.record_size;
  const std::optional<LayoutId> layout = too_large ? layout_ : Classify(record, line_);
  if (!layout) return;
  // Filled in place: a copy would wait for each of these stores.
  Frame& frame = frames.emplace_back();
  frame.begin = begin;
  frame.end = end;
  frame.line = line_;
  frame.form.layout = *layout;
  frame.form.spaced = !too_large && *layout == kJsonLayout;
  frame.unterminated = unterminated;
  if (too_large) CutShort(frame, record.size());
}

std::optional<LayoutId> LineFramer::Classify(std::string_view record, std::int64_t /*line*/) {
  if (record.empty()) return std::nullopt;
  if (record[0] >= '0' && record[0] <= '9') return layout_;
  const bool delimited = format_.type == FormatType::kDelimited;
  // Parquet files come as lines of JSON.
  if (record.starts_with(delimited || format_.nested() ? "{" : "{\"")) return kJsonLayout;
  if (record.find_first_not_of(delimited ? " \t,;\"" : " \t") == std::string_view::npos) return std::nullopt;
  if (const std::optional<LayoutId> header = delimited ? layouts_.Recognise(record) : std::nullopt) {
    layout_ = *header;
    return std::nullopt;
  }
  return IsComment(record) ? std::nullopt : std::optional(layout_);
}

std::unique_ptr<Framer> MakeLineFramer(const FormatSpec& format, const Limits& limits, Layouts& layouts,
                                       LayoutId layout) {
  return std::make_unique<LineFramer>(format, limits, layouts, layout);
}

}  // namespace tarn::ingest
