#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "ingest/decode/batch.h"
#include "ingest/decode/json_decoder.h"
#include "ingest/decode/layouts.h"
#include "ingest/decode/line_fields.h"
#include "ingest/decode/pattern_table.h"

namespace tarn::ingest {

/// What framing learnt of a record.
struct RecordForm {
  LayoutId layout = kJsonLayout;
  bool spaced = false;  ///< JSON that may have white space between its tokens.
  bool not_utf8 = false;
};

/// Turns records of one source into rows of a batch. One a thread.
class RecordDecoder {
 public:
  /// A `probe` reads only the fields in the tree, and may pass JSON that a full decoding refuses.
  RecordDecoder(const FormatSpec& format, const Layouts& layouts, const FieldTree& fields,
                const Limits& limits, bool probe);

  /// Adds a row, or returns false and sets reason(). `record` must be padded.
  bool Decode(std::string_view record, RecordForm form, Batch& batch);
  /// Never quotes the record.
  const std::string& reason() const { return reason_; }

 private:
  struct Target {
    std::size_t position;
    Slot slot;  ///< 0 for a field that the mapping does not know.
    std::string quoted_name;
  };

  struct BoundLayout {
    LayoutSpec spec;
    char separator;
    std::unique_ptr<PatternTable> first_field;
    std::vector<Target> targets;
  };

  BoundLayout Bind(LayoutSpec spec, char separator) const;
  const BoundLayout& HeaderLayout(LayoutId id);
  const BoundLayout* MatchLayout() const;
  bool DecodeLine(std::string_view line, LayoutId id, Batch& batch);
  void Assign(const BoundLayout& layout, Batch& batch);
  bool DecodeJson(std::string_view json, bool spaced, Batch& batch);
  bool DecodeRepaired(std::string_view record, RecordForm form, Batch& batch);
  bool Refuse(std::string reason);

  const FormatSpec& format_;
  const Layouts& layouts_;
  const FieldTree& fields_;
  Limits limits_;
  bool probe_;
  JsonDecoder json_;
  JsonFault json_fault_ = JsonFault::kNone;
  LineFields line_;
  std::vector<BoundLayout> defaults_;
  std::vector<std::unique_ptr<BoundLayout>> headers_;
  std::string reason_;
};

}  // namespace tarn::ingest
