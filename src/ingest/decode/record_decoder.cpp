#include "ingest/decode/record_decoder.h"

#include <arrow/util/base64.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "ingest/decode/json_text.h"
#include "ingest/decode/line_format.h"

namespace tarn::ingest {
namespace {

bool UsesHyphens(const FormatSpec& format) {
  const auto hyphenated = [](const std::string& name) { return name.find('-') != std::string::npos; };
  return format.type == FormatType::kDelimited && !format.layouts.empty() &&
         std::ranges::any_of(format.layouts.front().fields, hyphenated);
}

/// At most how large a record gets as JSON in `unmapped`.
std::size_t EscapedSize(std::string_view record, RecordForm form) {
  // Each bad byte becomes three, and the original is kept as well.
  std::size_t size = form.not_utf8 ? record.size() * 7 / 3 : record.size();
  for (const char c : record) {
    const auto byte = static_cast<unsigned char>(c);
    if (form.not_utf8 && byte >= 0x80) size += 2;
    if (form.layout != kJsonLayout && byte < 0x20) size += 5;
  }
  return size;
}

}  // namespace

RecordDecoder::RecordDecoder(const FormatSpec& format, const Layouts& layouts, const FieldTree& fields,
                             const Limits& limits, bool probe)
    : format_(format),
      limits_(limits),
      probe_(probe),
      json_({.max_depth = limits.json_depth,
             .absent = format.absent,
             .hyphenate = UsesHyphens(format),
             .probe = probe,
             .lift = format.lift}),
      lines_(MakeLineFormat({format, layouts, fields, probe})),
      marker_(format.not_event_field.empty() ? 0 : fields.Find(0, format.not_event_field)),
      reviewer_(probe ? std::make_unique<RecordDecoder>(format, layouts, fields, limits, false) : nullptr),
      reviewed_(fields) {
  if (probe && format.lift.empty()) skim_.emplace(fields, format.absent);
  if (!format.not_event_regex.empty()) not_event_ = std::make_unique<re2::RE2>(format.not_event_regex);
}

RecordDecoder::~RecordDecoder() = default;

bool RecordDecoder::Refuse(std::string reason) {
  reason_ = std::move(reason);
  return false;
}

bool RecordDecoder::Decode(std::string_view record, RecordForm form, Batch& batch) {
  if (record.size() > kMiB && EscapedSize(record, form) > limits_.record_size) {
    return Refuse("with its unprintable bytes escaped, the record is larger than limits.record_size");
  }
  batch.BeginRow();
  batch.SetOriginal(record);
  bool decoded = false;
  if (form.not_utf8) {
    decoded = DecodeRepaired(record, form, batch);
  } else if (form.layout != kJsonLayout) {
    decoded = DecodeLine(record, form.layout, batch);
  } else {
    decoded = DecodeJson(record, form.spaced, batch);
    if (!decoded && json_fault_ == JsonFault::kBadUnicode) {
      batch.DropRow();
      decoded = DecodeRepaired(record, form, batch);
    }
  }
  decoded ? batch.KeepRow() : batch.DropRow();
  return decoded;
}

bool RecordDecoder::DecodeRepaired(std::string_view record, RecordForm form, Batch& batch) {
  const bool json = form.layout == kJsonLayout;
  const std::string_view repaired = batch.arena().Copy(RepairText(record, json));
  if (!probe_) {
    batch.AddUnknown(0, R"("_original_base64")",
                     Value::Of(batch.arena().Copy(arrow::util::base64_encode(record)), 0));
  }
  return json ? DecodeJson(repaired, form.spaced, batch) : DecodeLine(repaired, form.layout, batch);
}

bool RecordDecoder::DecodeJson(std::string_view json, bool spaced, Batch& batch) {
  const std::optional<std::string_view> compact = spaced ? CompactJson(json, batch.arena()) : json;
  if (compact && skim_ && skim_->Read(*compact, batch)) return true;
  json_fault_ = compact ? json_.DecodeObject(*compact, batch) : JsonFault::kInvalid;
  switch (json_fault_) {
    case JsonFault::kNone:
      return true;
    case JsonFault::kNotObject:
      return Refuse("the record is not a JSON object");
    case JsonFault::kTooDeep:
      return Refuse(fmt::format("the JSON nests deeper than limits.json_depth ({})", limits_.json_depth));
    default:
      return Refuse("the record is not valid JSON");
  }
}

bool RecordDecoder::DecodeLine(std::string_view line, LayoutId layout, Batch& batch) {
  reason_ = lines_->Decode(line, layout, batch);
  return reason_.empty();
}

SecondLook RecordDecoder::Review(std::string_view record, RecordForm form) {
  const std::string& start = format_.not_event_start;
  if ((!start.empty() && record.starts_with(start)) ||
      (not_event_ != nullptr && re2::RE2::PartialMatch(record, *not_event_)))
    return SecondLook::kNotEvent;
  if (marker_ == 0 && form.layout != kJsonLayout) return SecondLook::kNone;
  RecordDecoder& whole = reviewer_ == nullptr ? *this : *reviewer_;
  reviewed_.Clear();
  if (whole.Decode(record, form, reviewed_))
    return reviewed_.At(marker_, 0).null() ? SecondLook::kNone : SecondLook::kNotEvent;
  reason_ = whole.reason();
  return SecondLook::kUnreadable;
}

}  // namespace tarn::ingest
