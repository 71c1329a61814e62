#include <fmt/format.h>

#include "ingest/decode/json_text.h"
#include "ingest/decode/line_fields.h"
#include "ingest/decode/line_format.h"
#include "ingest/decode/pattern_table.h"

namespace tarn::ingest {
namespace {

class DelimitedFormat final : public LineFormat {
 public:
  explicit DelimitedFormat(const LineContext& context)
      : format_(context.format), layouts_(context.layouts), fields_(context.fields), probe_(context.probe) {
    for (const LayoutSpec& layout : format_.layouts) defaults_.push_back(Bind(layout, format_.separator));
  }

  std::string Decode(std::string_view line, LayoutId id, Batch& batch) override;

 private:
  struct Target {
    std::size_t position;
    Slot slot;  ///< 0 for a field that the mapping does not know.
    std::string quoted_name;
  };

  struct BoundLayout {
    LayoutSpec spec;
    char separator;
    std::unique_ptr<PatternTable> patterns;
    std::vector<Target> targets;
  };

  BoundLayout Bind(LayoutSpec spec, char separator) const;
  const BoundLayout& HeaderLayout(LayoutId id);
  const BoundLayout* MatchLayout() const;
  void Assign(const BoundLayout& layout, Batch& batch);

  const FormatSpec& format_;
  const Layouts& layouts_;
  const FieldTree& fields_;
  bool probe_;
  LineFields line_;
  std::vector<BoundLayout> defaults_;
  std::vector<std::unique_ptr<BoundLayout>> headers_;
};

DelimitedFormat::BoundLayout DelimitedFormat::Bind(LayoutSpec spec, char separator) const {
  BoundLayout layout{std::move(spec), separator};
  if (!layout.spec.patterns.empty()) layout.patterns = std::make_unique<PatternTable>(layout.spec.patterns);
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

const DelimitedFormat::BoundLayout& DelimitedFormat::HeaderLayout(LayoutId id) {
  if (id >= headers_.size()) headers_.resize(id + 1);
  if (headers_[id] == nullptr) {
    const Header& header = layouts_[id];
    headers_[id] = std::make_unique<BoundLayout>(
        Bind({.fields = header.fields, .required = header.fields.size()}, header.separator));
  }
  return *headers_[id];
}

const DelimitedFormat::BoundLayout* DelimitedFormat::MatchLayout() const {
  for (const BoundLayout& layout : defaults_) {
    if (layout.patterns == nullptr || (line_.size() > layout.spec.tested_field &&
                                       layout.patterns->Find(line_[layout.spec.tested_field]) >= 0))
      return &layout;
  }
  return nullptr;
}

std::string DelimitedFormat::Decode(std::string_view line, LayoutId id, Batch& batch) {
  const BoundLayout* layout = id == kDefaultLayout ? nullptr : &HeaderLayout(id);
  if (!line_.Split(line, layout == nullptr ? format_.separator : layout->separator, format_.quoted,
                   batch.arena())) {
    return "a quote in the line is not closed";
  }
  if (layout == nullptr) layout = MatchLayout();
  const auto advice = [&] {
    return format_.header ? "; for another format, add a header or pass --fields" : "";
  };
  if (layout == nullptr) return fmt::format("the line is in no format that this source knows{}", advice());

  const LayoutSpec& spec = layout->spec;
  line_.TrimTo(spec.fields.size());
  // With a field too many or too few, there is no telling which is which.
  if (line_.size() < spec.required || (line_.size() > spec.fields.size() && !spec.extra)) {
    if (id != kDefaultLayout) {
      return fmt::format("the line has {} fields, but its header names {}", line_.size(), spec.required);
    }
    return fmt::format("the line has {} fields, but the format '{}' has {}{}{}", line_.size(), spec.name,
                       spec.extra ? "at least " : "", spec.required, advice());
  }
  Assign(*layout, batch);
  return {};
}

void DelimitedFormat::Assign(const BoundLayout& layout, Batch& batch) {
  const std::string_view marker = format_.absent ? *format_.absent : std::string_view();
  // The first byte is tried before the size, which varies too much from row to row for a branch.
  const auto absent = [&, first = marker.empty() ? '\0' : marker.front()](std::string_view text) {
    return text.empty() || (text.front() == first && text == marker);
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

}  // namespace

std::unique_ptr<LineFormat> MakeDelimitedFormat(const LineContext& context) {
  return std::make_unique<DelimitedFormat>(context);
}

}  // namespace tarn::ingest
