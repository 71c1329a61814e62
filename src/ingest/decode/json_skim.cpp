#include "ingest/decode/json_skim.h"

#include <bit>
#include <utility>

#include "ingest/decode/json_nesting.h"
#include "ingest/decode/json_text.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

std::uint64_t SizeBit(std::string_view key) { return std::uint64_t{1} << (key.size() % 64); }

/// The next quote or backslash.
std::size_t NextMark(std::string_view json, std::size_t at) {
  for (; at < json.size(); at += ByteBlock::kSize) {
    const ByteBlock block(json.data() + at);
    const std::uint64_t marks = (block.Equal('"') | block.Equal('\\')) & ByteBlock::First(json.size() - at);
    if (marks != 0) return at + std::countr_zero(marks);
  }
  return kNone;
}

/// Just past the value that starts at `at`.
std::size_t EndOfValue(std::string_view json, std::size_t at) {
  if (json[at] == '{' || json[at] == '[')
    return JsonNesting(0).Advance(json, at) == JsonNesting::Stop::kClosed ? at : kNone;
  if (json[at] != '"') {
    while (json[at] != ',' && json[at] != '}') ++at;
    return at;
  }
  at = NextMark(json, at + 1);
  while (at != kNone && json[at] == '\\') at = NextMark(json, at + 2);
  return at == kNone ? kNone : at + 1;
}

}  // namespace

JsonSkim::JsonSkim(const FieldTree& fields, std::optional<std::string> absent)
    : fields_(fields), absent_(std::move(absent)) {
  if (fields[0].takes_dotted_keys) return;
  for (const Slot slot : fields[0].children) {
    if (!fields[slot].probed) continue;
    ++wanted_;
    key_sizes_ |= SizeBit(fields[slot].name);
  }
}

bool JsonSkim::Read(std::string_view json, Batch& batch) const {
  if (wanted_ == 0 || !json.starts_with('{') || !json.ends_with('}')) return false;
  std::size_t found = 0;
  for (std::size_t at = 1; json[at] == '"';) {
    const std::size_t key_end = NextMark(json, at + 1);
    if (key_end == kNone || json[key_end] != '"' || json[key_end + 1] != ':') return false;
    const std::string_view key = json.substr(at + 1, key_end - at - 1);
    const std::size_t start = key_end + 2;
    const std::size_t end = EndOfValue(json, start);
    if (end == kNone || end == json.size()) return false;

    const Slot slot = (key_sizes_ & SizeBit(key)) == 0 ? 0 : fields_.Find(0, key);
    if (slot != 0 && fields_[slot].probed && !batch.IsSet(slot)) {
      const bool quoted = json[start] == '"';
      const std::string_view text =
          quoted ? json.substr(start + 1, end - start - 2) : json.substr(start, end - start);
      if (quoted ? NextMark(json, start + 1) != end - 1 || text == absent_ : !IsJsonNumber(text))
        return false;
      batch.Set(slot, Value::Of(text, slot, quoted ? Kind::kText : Kind::kLiteral));
      if (++found == wanted_) return true;
    }
    if (json[end] != ',') return found > 0 && end + 1 == json.size();
    at = end + 1;
  }
  return false;
}

}  // namespace tarn::ingest
