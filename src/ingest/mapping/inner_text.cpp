#include "ingest/mapping/inner_text.h"

#include <algorithm>
#include <string>

#include "ingest/decode/json_decoder.h"
#include "ingest/decode/line_text.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

/// Checks and unescapes single values by the same rules as records.
class ValueDecoder {
 public:
  ValueDecoder() : slot_(fields_.Add("v")) {
    fields_.Freeze();
    batch_.emplace(fields_);
  }

  /// Valid until the next call.
  Value Decode(std::string_view json) {
    batch_->Clear();
    record_.assign(R"({"v":)").append(json).append("}");
    const std::size_t size = record_.size();
    record_.append(kPadding, ' ');
    batch_->BeginRow();
    const JsonFault fault = decoder_.DecodeObject({record_.data(), size}, *batch_);
    batch_->KeepRow();
    return fault == JsonFault::kNone ? batch_->At(slot_, 0) : Value();
  }

 private:
  FieldTree fields_{true};
  Slot slot_;
  std::optional<Batch> batch_;
  JsonDecoder decoder_{JsonOptions()};
  std::string record_;
};

Value Decode(std::string_view json) {
  thread_local ValueDecoder decoder;
  return decoder.Decode(json);
}

/// Where the quote that ends the one at `open` is, or the text's size.
std::size_t ClosingQuote(std::string_view text, std::size_t open) {
  return std::min(FindUnescaped(text, text[open], open + 1), text.size());
}

bool IsSpace(char c) { return static_cast<unsigned char>(c) <= ' '; }

bool IsNameCharacter(char c) { return !IsSpace(c) && std::string_view("=,;\"'()[]{}").find(c) == kNone; }

std::size_t EndOfName(std::string_view text, std::size_t at) {
  while (at < text.size() && IsNameCharacter(text[at])) ++at;
  return at;
}

/// A comma or semicolon ends a value only before a space, the end or the next name.
std::size_t EndOfBareValue(std::string_view text, std::size_t at) {
  for (; at < text.size() && !IsSpace(text[at]); ++at) {
    if (text[at] != ',' && text[at] != ';') continue;
    const std::size_t end = EndOfName(text, at + 1);
    if (end == at + 1 ? end == text.size() || IsSpace(text[end]) : text.substr(end).starts_with('=')) break;
  }
  return at;
}

}  // namespace

std::string_view TakeJsonValue(std::string_view& rest) {
  std::size_t at = 0;
  for (std::size_t depth = 0; at < rest.size(); ++at) {
    const char c = rest[at];
    if (c == '"') {
      at = ClosingQuote(rest, at);
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      if (depth-- == 0) break;
    } else if (depth == 0 && (c == ',' || c == ':')) {
      break;
    }
  }
  const std::string_view value = rest.substr(0, at);
  rest.remove_prefix(value.size());
  return value;
}

std::string_view TakeJsonKey(std::string_view& rest) {
  const std::string_view key = TakeJsonValue(rest);
  if (!rest.empty()) rest.remove_prefix(1);
  return key;
}

Value ReadJsonValue(std::string_view json, Arena& arena) {
  if (json.empty() || json == "null") return {};
  if (json.front() == '{' || json.front() == '[') return Value::Of(json, 0, Kind::kJson);
  if (json.front() != '"') return Value::Of(json, 0, Kind::kLiteral);
  if (json.find('\\') == kNone) return Value::Of(json.substr(1, json.size() - 2), 0);
  const Value text = Decode(json);
  return text.null() ? text : Value::Of(arena.Copy(text.text()), 0);
}

bool StartsLikeJson(std::string_view text) {
  const auto* first = std::ranges::find_if_not(text, IsSpace);
  return first != text.end() && (*first == '{' || *first == '[');
}

std::optional<std::string_view> JsonInText(std::string_view text, Arena& arena) {
  if (!StartsLikeJson(text)) return std::nullopt;
  const std::optional<std::string_view> compact = CompactJson(text, arena);
  return compact && Decode(*compact).text().size() == compact->size() ? compact : std::nullopt;
}

std::optional<TextPair> TakePair(std::string_view& rest, Arena& arena) {
  for (std::size_t start = 0; start < rest.size();) {
    const std::size_t equals = EndOfName(rest, start);
    if (equals == start || !rest.substr(equals).starts_with('=')) {
      start = equals + 1;
      continue;
    }
    TextPair pair{.name = rest.substr(start, equals - start)};
    const std::size_t first = equals + 1;
    std::size_t end = 0;
    if (first < rest.size() && (rest[first] == '"' || rest[first] == '\'')) {
      const std::size_t close = ClosingQuote(rest, first);
      pair.written = rest.substr(first + 1, close - first - 1);
      const std::string_view escaped = rest[first] == '"' ? "\"\\" : "'\\";
      pair.value = Unescaped(pair.written, escaped, escaped, arena);
      end = std::min(close + 1, rest.size());
    } else {
      end = EndOfBareValue(rest, first);
      pair.value = pair.written = rest.substr(first, end - first);
    }
    pair.whole = rest.substr(start, end - start);
    rest.remove_prefix(end);
    return pair;
  }
  return std::nullopt;
}

}  // namespace tarn::ingest
