#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "ingest/decode/batch.h"
#include "ingest/decode/json_decoder.h"
#include "ingest/decode/json_skim.h"
#include "ingest/decode/layouts.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace tarn::ingest {

class LineFormat;

/// What framing learnt of a record.
struct RecordForm {
  LayoutId layout = kJsonLayout;
  bool spaced = false;  ///< JSON that may have white space between its tokens.
  bool not_utf8 = false;
};

enum class SecondLook : std::uint8_t { kNone, kNotEvent, kUnreadable };

/// Turns records of one source into rows of a batch. One a thread.
class RecordDecoder {
 public:
  /// A `probe` reads only the fields in the tree, and may pass JSON that a full decoding refuses.
  RecordDecoder(const FormatSpec& format, const Layouts& layouts, const FieldTree& fields,
                const Limits& limits, bool probe);
  ~RecordDecoder();

  /// Adds a row, or returns false and sets reason(). `record` must be padded.
  bool Decode(std::string_view record, RecordForm form, Batch& batch);
  /// Never quotes the record.
  const std::string& reason() const { return reason_; }

  /// The last look at a record that is not to be stored, of which a probe may have read only the start.
  /// kUnreadable sets reason().
  SecondLook Review(std::string_view record, RecordForm form);

 private:
  bool DecodeLine(std::string_view line, LayoutId layout, Batch& batch);
  bool DecodeJson(std::string_view json, bool spaced, Batch& batch);
  bool DecodeRepaired(std::string_view record, RecordForm form, Batch& batch);
  bool Refuse(std::string reason);

  const FormatSpec& format_;
  Limits limits_;
  bool probe_;
  std::optional<JsonSkim> skim_;
  JsonDecoder json_;
  JsonFault json_fault_ = JsonFault::kNone;
  std::unique_ptr<LineFormat> lines_;
  std::unique_ptr<re2::RE2> not_event_;
  Slot marker_;
  std::unique_ptr<RecordDecoder> reviewer_;  ///< Null if this one is no probe.
  Batch reviewed_;
  std::string reason_;
};

}  // namespace tarn::ingest
