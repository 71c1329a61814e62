#include <fmt/format.h>

#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "ingest/decode/json_nesting.h"
#include "ingest/input/framer.h"
#include "ingest/input/json_envelope.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kBlanks = " \t\r\n";
/// Deciding what starts here may look this far ahead.
constexpr std::size_t kLookAhead = 512;

class JsonFramer final : public Framer {
 public:
  JsonFramer(const FormatSpec& format, const Limits& limits) : limits_(limits), envelope_(format, limits) {}

  std::size_t Split(std::string_view window, bool at_end, std::vector<Frame>& frames) override {
    text_ = window;
    at_end_ = at_end;
    at_ = 0;
    while (at_ < text_.size()) {
      if (skipping_) {
        SkipRestOfRecord();
        continue;
      }
      const bool can_decide = at_end || text_.size() - at_ >= kLookAhead;
      if (!can_decide || frames.size() >= kMostFrames || !TakeNext(frames)) return at_;
    }
    if (at_end && skipping_) RefuseIfInArray();
    if (at_end && InArray()) {
      frames.push_back({.begin = at_, .end = at_, .line = line_, .fault = FrameFault::kEndsEarly});
    }
    return at_;
  }

 private:
  enum class Place : std::uint8_t { kStart, kTop, kArray, kRecordsArray, kEnvelope };

  bool InArray() const { return place_ == Place::kArray || place_ == Place::kRecordsArray; }

  /// An element that never closes may hide any number of sound ones.
  void RefuseIfInArray() const {
    if (!InArray()) return;
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("a record on line {} never ends, or not within limits.record_size ({}); look for "
                            "a missing quote or bracket",
                            line_, FormatSize(limits_.record_size)));
  }

  void MoveTo(std::size_t end) {
    for (; at_ < end; ++at_) {
      if (text_[at_] == '\n') {
        ++line_;
        indent_ = 0;
        indenting_ = true;
      } else if (indenting_ && (text_[at_] == ' ' || text_[at_] == '\t')) {
        ++indent_;
      } else {
        indenting_ = false;
      }
    }
  }

  /// False if the window ends too soon.
  bool TakeNext(std::vector<Frame>& frames) {
    if (text_[at_] == '"' && place_ == Place::kEnvelope) return TakeEnvelopeField(frames);
    if (text_[at_] != '{') return TakePunctuation() || TakeRecord(frames);
    // Among records, only the opening of another envelope is looked for: the first may have been cut short.
    const auto verdict = envelope_.Judge(text_.substr(at_), at_end_, place_ == Place::kRecordsArray);
    if (verdict == JsonEnvelope::Verdict::kRecord) return TakeRecord(frames);
    if (verdict == JsonEnvelope::Verdict::kUndecided) return false;
    after_envelope_ = place_ == Place::kArray ? Place::kArray : Place::kTop;
    place_ = Place::kEnvelope;
    envelope_paths_.assign(1, "");
    MoveTo(at_ + 1);
    return true;
  }

  bool TakeEnvelopeField(std::vector<Frame>& frames) {
    using Kind = JsonEnvelope::Member::Kind;
    const JsonEnvelope::Member field =
        envelope_.ReadMember(text_.substr(at_), at_end_, envelope_paths_.back());
    if (field.kind == Kind::kUndecided) return false;
    if (field.kind == Kind::kMalformed) return TakeRecord(frames);
    if (field.kind == Kind::kRecords) place_ = Place::kRecordsArray;
    if (field.kind == Kind::kOnTheWay) envelope_paths_.push_back(field.path);
    if (field.kind == Kind::kObjects)
      frames.push_back({.begin = at_, .end = at_ + field.size, .line = line_, .fault = FrameFault::kBeside});
    MoveTo(at_ + field.size);
    return true;
  }

  /// Takes what stands between records.
  bool TakePunctuation() {
    const char c = text_[at_];
    std::size_t size = 1;
    if (c == '[' && !InArray() && StartsArrayOfRecords()) {
      place_ = Place::kArray;
    } else if (c == ']' && InArray()) {
      place_ = place_ == Place::kArray ? Place::kTop : Place::kEnvelope;
    } else if (c == '}' && place_ == Place::kEnvelope) {
      envelope_paths_.pop_back();
      if (envelope_paths_.empty()) place_ = after_envelope_;
    } else if (c != ',' && kBlanks.find(c) == kNone) {
      if (!text_.substr(at_).starts_with(kByteOrderMark)) return false;
      size = kByteOrderMark.size();
    }
    MoveTo(at_ + size);
    return true;
  }

  /// Not so for a stray line such as "[INFO] started".
  bool StartsArrayOfRecords() const {
    const std::string_view rest = text_.substr(at_ + 1, kLookAhead - 1);
    const std::size_t next = rest.find_first_not_of(kBlanks);
    const std::string_view starts = place_ == Place::kStart ? "{]\"n[" : "{]";
    return next == kNone || starts.find(rest[next]) != kNone;
  }

  /// False if the window ends before the record does.
  bool TakeRecord(std::vector<Frame>& frames) {
    const bool bracketed = text_[at_] == '{' || (InArray() && text_[at_] == '[');
    // The rest of an envelope that cannot be read goes to quarantine as one piece.
    const bool trailer = place_ == Place::kEnvelope && !bracketed;
    JsonNesting nesting(trailer ? envelope_paths_.size() : 0);
    Frame frame{.begin = at_, .end = kNone, .line = line_};
    multiline_ = false;
    bracketed || trailer ? ScanValue(nesting, frame) : ScanOther(frame);

    const std::size_t reached = std::min(frame.end, text_.size());
    const bool too_large = reached - at_ > limits_.record_size;
    if (frame.end == kNone && reached - at_ <= Patience(limits_)) return false;
    if (too_large && frame.fault != FrameFault::kNone) RefuseIfInArray();
    if (frame.end == kNone) skipping_ = bracketed || trailer ? nesting : JsonNesting(kNone / 2);
    if (!InArray() || frame.fault == FrameFault::kEndsEarly) place_ = Place::kTop;
    frame.form.spaced = nesting.spaced();
    if (too_large) CutShort(frame, reached - at_);
    frames.push_back(frame);
    if (multiline_) MoveTo(reached);
    at_ = reached;
    indenting_ = false;
    return true;
  }

  /// Anything but an object ends with its line, or as an array's element.
  void ScanOther(Frame& frame) const {
    std::size_t end = at_ + 1;
    for (bool quoted = text_[at_] == '"'; end < text_.size() && text_[end] != '\n'; ++end) {
      if (quoted && text_[end] == '\\' && end + 1 < text_.size() && text_[end + 1] != '\n') {
        ++end;
      } else if (text_[end] == '"') {
        quoted = !quoted;
      } else if (InArray() && !quoted && (text_[end] == ',' || text_[end] == ']')) {
        break;
      }
    }
    if (end < text_.size() || at_end_) frame.end = EndBefore(end);
  }

  std::size_t EndBefore(std::size_t position) const {
    return text_.find_last_not_of(kBlanks, position - 1) + 1;
  }

  /// A value that proves broken ends before the first line that is indented like a new record.
  void ScanValue(JsonNesting& nesting, Frame& frame) {
    std::size_t before_next_record = kNone;
    bool broken = false;
    for (std::size_t at = at_;;) {
      if (broken) {
        at = std::min(text_.find('\n', at), text_.size() - 1) + 1;
      } else if (nesting.Advance(text_, at) == JsonNesting::Stop::kClosed) {
        frame.end = at;
        return;
      }
      const std::size_t next = text_.find_first_not_of(kBlanks, at);
      if (next == kNone) break;
      multiline_ = true;
      const std::size_t column = next - text_.rfind('\n', next) - 1;
      const bool fresh = column < indent_ || (column == indent_ && text_[next] != '}' && text_[next] != ']');
      const std::size_t previous_end = EndBefore(at);
      if (fresh) before_next_record = std::min(before_next_record, previous_end);
      const std::string_view before_a_value = nesting.in_object() ? ":" : "[,:";
      const bool misplaced = text_[next] == '{' && before_a_value.find(text_[previous_end - 1]) == kNone;
      broken =
          broken || nesting.in_string() || (fresh && (misplaced || nesting.depth() > limits_.json_depth));
      if (broken && before_next_record != kNone) break;
      at = next;
    }
    const bool too_large = text_.size() - at_ > Patience(limits_);
    if ((at_end_ || broken || too_large) && before_next_record != kNone) {
      frame.end = before_next_record;
      frame.fault = FrameFault::kBrokenJson;
    } else if (at_end_) {
      frame.end = EndBefore(text_.size());
      frame.fault = FrameFault::kEndsEarly;
    } else if (too_large && (broken || !multiline_)) {
      // A newline that the scan has passed must still end a record of one line.
      multiline_ = false;
      frame.end = text_.find('\n', at_);
      frame.fault = FrameFault::kBrokenJson;
    }
  }

  void SkipRestOfRecord() {
    if (!skipping_) return;
    std::size_t end = at_;
    const JsonNesting::Stop stop = skipping_->Advance(text_, end);
    const bool line_ends_it = stop == JsonNesting::Stop::kNewline && (!multiline_ || skipping_->in_string());
    if (line_ends_it) RefuseIfInArray();
    if (stop == JsonNesting::Stop::kClosed || line_ends_it) skipping_.reset();
    at_ = end - 1;
    MoveTo(end);
  }

  Limits limits_;
  JsonEnvelope envelope_;
  std::vector<std::string_view> envelope_paths_;  ///< Of the objects that are open around the records.
  Place after_envelope_ = Place::kTop;
  std::string_view text_;
  bool at_end_ = false;
  std::size_t at_ = 0;
  Place place_ = Place::kStart;
  std::int64_t line_ = 1;
  std::size_t indent_ = 0;  ///< Of the line that `at_` is in.
  bool indenting_ = true;
  bool multiline_ = false;
  std::optional<JsonNesting> skipping_;  ///< Inside a record that is too large.
};

}  // namespace

std::unique_ptr<Framer> MakeJsonFramer(const FormatSpec& format, const Limits& limits) {
  return std::make_unique<JsonFramer>(format, limits);
}

}  // namespace tarn::ingest
