#include "ingest/decode/record_decoder.h"

#include <arrow/util/base64.h>
#include <fmt/format.h>

#include <algorithm>

#include "ingest/decode/json_text.h"

namespace tarn::ingest {
namespace {

bool UsesHyphens(const FormatSpec& format) {
  const auto hyphenated = [](const std::string& name) { return name.find('-') != std::string::npos; };
  return !format.layouts.empty() && std::ranges::any_of(format.layouts.front().fields, hyphenated);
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
      layouts_(layouts),
      fields_(fields),
      limits_(limits),
      probe_(probe),
      json_({.max_depth = limits.json_depth,
             .absent = format.absent,
             .hyphenate = UsesHyphens(format),
             .probe = probe}) {
  for (const LayoutSpec& layout : format.layouts) defaults_.push_back(Bind(layout, format.separator));
}

RecordDecoder::BoundLayout RecordDecoder::Bind(LayoutSpec spec, char separator) const {
  BoundLayout layout{std::move(spec), separator};
  if (!layout.spec.first_field.empty())
    layout.first_field = std::make_unique<PatternTable>(layout.spec.first_field);
  std::vector<bool> taken(fields_.size());
  for (std::size_t position = 0; position < layout.spec.fields.size(); ++position) {
    Target target{position, fields_.Find(0, layout.spec.fields[position])};
    if (taken[target.slot]) target.slot = 0;
    taken[target.slot] = true;
    AppendJsonString(layout.spec.fields[position], target.quoted_name);
    if (target.slot != 0 || !probe_) layout.targets.push_back(std::move(target));
  }
  return layout;
}

const RecordDecoder::BoundLayout& RecordDecoder::HeaderLayout(LayoutId id) {
  if (id >= headers_.size()) headers_.resize(id + 1);
  if (headers_[id] == nullptr) {
    const Header& header = layouts_[id];
    headers_[id] = std::make_unique<BoundLayout>(
        Bind({.fields = header.fields, .required = header.fields.size()}, header.separator));
  }
  return *headers_[id];
}

const RecordDecoder::BoundLayout* RecordDecoder::MatchLayout() const {
  for (const BoundLayout& layout : defaults_) {
    if (layout.first_field == nullptr || (line_.size() > 0 && layout.first_field->Find(line_[0]) >= 0))
      return &layout;
  }
  return nullptr;
}

bool RecordDecoder::Refuse(std::string reason) {
  reason_ = std::move(reason);
  return false;
}

bool RecordDecoder::Decode(std::string_view record, RecordForm form, Batch& batch) {
  if (record.size() > kMiB && EscapedSize(record, form) > limits_.record_size) {
    return Refuse("with its unprintable bytes escaped, the record is larger than limits.record_size");
  }
  batch.BeginRow();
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

bool RecordDecoder::DecodeLine(std::string_view line, LayoutId id, Batch& batch) {
  const BoundLayout* layout = id == kDefaultLayout ? nullptr : &HeaderLayout(id);
  if (!line_.Split(line, layout == nullptr ? format_.separator : layout->separator, format_.quoted,
                   batch.arena())) {
    return Refuse("a quote in the line is not closed");
  }
  if (layout == nullptr) layout = MatchLayout();
  const auto advice = [&] {
    return format_.header ? "; for another format, add a header or pass --fields" : "";
  };
  if (layout == nullptr)
    return Refuse(fmt::format("the line is in no format that this source knows{}", advice()));

  const LayoutSpec& spec = layout->spec;
  line_.TrimTo(spec.fields.size());
  // With a field too many or too few, there is no telling which is which.
  if (line_.size() < spec.required || (line_.size() > spec.fields.size() && !spec.extra)) {
    if (id != kDefaultLayout) {
      return Refuse(
          fmt::format("the line has {} fields, but its header names {}", line_.size(), spec.required));
    }
    return Refuse(fmt::format("the line has {} fields, but the format '{}' has {}{}{}", line_.size(),
                              spec.name, spec.extra ? "at least " : "", spec.required, advice()));
  }
  Assign(*layout, batch);
  return true;
}

void RecordDecoder::Assign(const BoundLayout& layout, Batch& batch) {
  const std::string_view marker = format_.absent ? *format_.absent : std::string_view();
  const auto absent = [&](std::string_view text) {
    return text.size() <= marker.size() &&
           (text.empty() || (text.front() == marker.front() && text == marker));
  };
  for (const Target& target : layout.targets) {
    if (target.position >= line_.size()) break;
    const std::string_view text = line_[target.position];
    if (absent(text)) continue;
    if (target.slot != 0) {
      batch.Set(target.slot, Value::Of(text, target.slot));
    } else {
      batch.AddUnknown(0, target.quoted_name, Value::Of(text, 0));
    }
  }
  for (std::size_t position = layout.spec.fields.size(); position < line_.size() && !probe_; ++position) {
    if (absent(line_[position])) continue;
    batch.AddUnknown(0, batch.arena().Copy(fmt::format("\"field_{}\"", position + 1)),
                     Value::Of(line_[position], 0));
  }
}

}  // namespace tarn::ingest
