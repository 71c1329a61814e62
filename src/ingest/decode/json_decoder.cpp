#include "ingest/decode/json_decoder.h"

#include <simdjson.h>

#include "ingest/decode/json_text.h"

namespace tarn::ingest {

namespace ondemand = simdjson::ondemand;

static_assert(kPadding >= simdjson::SIMDJSON_PADDING);

/// simdjson checks only what is asked of it, so every value is visited, also those kept as raw text.
class JsonDecoder::Walker {
 public:
  explicit Walker(JsonOptions options) : options_(std::move(options)) {}

  JsonFault Object(std::string_view json, Batch& batch) {
    ondemand::object object;
    if (!json.starts_with('{')) return JsonFault::kNotObject;
    if (!Start(json, batch) || !Ok(document_.get_object().get(object))) return fault_;
    if (Fields(object, 0, 1) && !options_.probe && !document_.at_end()) return JsonFault::kInvalid;
    return fault_;
  }

  bool Elements(std::string_view json, std::size_t most, Batch& batch) {
    ondemand::array array;
    if (!Start(json, batch) || !Ok(document_.get_array().get(array))) return false;
    const std::size_t first = batch.rows();
    for (auto element : array) {
      ondemand::object object;
      batch.BeginRow();
      const bool decoded =
          batch.rows() - first < most && Ok(element.get_object().get(object)) && Fields(object, 0, 1);
      batch.KeepRow();
      if (!decoded) {
        batch.Truncate(first);
        return false;
      }
    }
    return true;
  }

 private:
  bool Start(std::string_view json, Batch& batch) {
    batch_ = &batch;
    fault_ = JsonFault::kNone;
    tidied_ = 0;
    end_ = json.data() + json.size();
    next_backslash_ = json.data();
    return Ok(parser_.iterate(json.data(), json.size(), json.size() + kPadding).get(document_));
  }

  bool Fail(JsonFault fault) {
    fault_ = fault;
    return false;
  }

  bool Ok(simdjson::error_code error) {
    if (error == simdjson::SUCCESS) [[likely]]
      return true;
    return Fail(error == simdjson::UTF8_ERROR || error == simdjson::STRING_ERROR ? JsonFault::kBadUnicode
                                                                                 : JsonFault::kInvalid);
  }

  /// Texts are asked about in order, so one search serves all those before the next backslash.
  bool HasEscape(std::string_view text) {
    if (next_backslash_ < text.data()) {
      const void* found = std::memchr(text.data(), '\\', end_ - text.data());
      next_backslash_ = found == nullptr ? end_ : static_cast<const char*>(found);
    }
    return next_backslash_ < text.data() + text.size();
  }

  bool Fields(ondemand::object& object, Slot parent, std::size_t depth) {
    const FieldTree& tree = batch_->fields();
    const bool keep_unknown = !options_.probe && !tree[parent].whole && !tree[parent].inside_whole;
    std::size_t missing = tree[parent].children.size();
    for (auto result : object) {
      if (!Ok(result.error())) return false;
      ondemand::field& field = result.value_unsafe();
      const std::string_view quoted = field.key_raw_json_token();
      std::string_view name = quoted.substr(1, quoted.size() - 2);
      if (HasEscape(name) && !Ok(field.unescaped_key(false).get(name))) return false;
      const Slot slot = tree.Find(parent, name);
      if (slot != 0 && !batch_->IsSet(slot)) {
        if (!Known(field.value(), slot, depth)) return false;
        if (options_.probe && parent == 0 && batch_->IsSet(slot) && --missing == 0) return true;
      } else if (!options_.probe) {
        const std::string_view token = field.value().raw_json_token();
        if (!Check(field.value(), depth)) return false;
        if (keep_unknown) KeepUnknown(parent, quoted, WholeValue(token));
      }
    }
    return true;
  }

  void KeepUnknown(Slot parent, std::string_view quoted_name, std::string_view json) {
    // Neighbours become one span, or a record of millions of tiny fields would take gigabytes.
    const bool tidy = (options_.absent || options_.hyphenate) && ++tidied_ <= kMostTidied;
    if (!tidy && batch_->ExtendUnknown(parent, quoted_name, json)) return;
    if (tidy && json.starts_with('"') && json.substr(1, json.size() - 2) == options_.absent) return;
    if (tidy && options_.hyphenate) {
      char* name = batch_->arena().Allocate(quoted_name.size());
      std::ranges::replace_copy(quoted_name, name, '_', '-');
      quoted_name = {name, quoted_name.size()};
    }
    batch_->AddUnknown(parent, quoted_name, Value::Of(json, 0, Kind::kJson));
  }

  /// The value that starts with `token`, once it has been walked.
  std::string_view WholeValue(std::string_view token) {
    if (!token.starts_with('{') && !token.starts_with('[')) return token;
    const char* end = end_;
    std::ignore = document_.current_location().get(end);
    return {token.begin(), end};
  }

  bool Known(ondemand::value& value, Slot slot, std::size_t depth) {
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
      std::string_view text = token.substr(1, token.size() - 2);
      if (HasEscape(text)) {
        if (!Ok(value.get_string(false).get(text))) return false;
        text = batch_->arena().Copy(text);
      } else if (!Ok(value.get_raw_json_string().error())) {
        return false;
      }
      if (text != options_.absent) batch_->Set(slot, Value::Of(text, slot));
      return true;
    }
    const FieldTree::Node& node = batch_->fields()[slot];
    if (token.starts_with('{') && !node.children.empty() && token.data()[1] != '}') {
      ondemand::object object;
      if (depth >= options_.max_depth) return Fail(JsonFault::kTooDeep);
      if (!Ok(value.get_object().get(object)) || !Fields(object, slot, depth + 1)) return false;
      const Value whole = Value::Of(WholeValue(token), slot, Kind::kJson);
      node.whole ? batch_->Set(slot, whole) : batch_->SetHeld(slot, whole);
      return true;
    }
    if (!Check(value, depth)) return false;
    if (token.starts_with('{') || token.starts_with('[')) {
      batch_->Set(slot, Value::Of(WholeValue(token), slot, Kind::kJson));
    } else if (token != "null") {
      batch_->Set(slot, Value::Of(token, slot, Kind::kLiteral));
    }
    return true;
  }

  bool Check(ondemand::value& value, std::size_t depth) {
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
      return Ok(HasEscape(token) ? value.get_string(false).error() : value.get_raw_json_string().error());
    }
    if (token.starts_with('{') || token.starts_with('[')) {
      if (depth >= options_.max_depth) return Fail(JsonFault::kTooDeep);
      return token.front() == '{' ? CheckObject(value, depth + 1) : CheckArray(value, depth + 1);
    }
    return token == "true" || token == "false" || token == "null" || IsJsonNumber(token) ||
           Fail(JsonFault::kInvalid);
  }

  bool CheckObject(ondemand::value& value, std::size_t depth) {
    ondemand::object object;
    if (!Ok(value.get_object().get(object))) return false;
    for (auto result : object) {
      if (!Ok(result.error())) return false;
      ondemand::field& field = result.value_unsafe();
      if (HasEscape(field.key_raw_json_token()) && !Ok(field.unescaped_key(false).error())) return false;
      if (!Check(field.value(), depth)) return false;
    }
    return true;
  }

  bool CheckArray(ondemand::value& value, std::size_t depth) {
    ondemand::array array;
    if (!Ok(value.get_array().get(array))) return false;
    for (auto element : array) {
      if (!Ok(element.error()) || !Check(element.value_unsafe(), depth)) return false;
    }
    return true;
  }

  static constexpr std::size_t kMostTidied = 4096;

  JsonOptions options_;
  std::size_t tidied_ = 0;
  ondemand::parser parser_;
  ondemand::document document_;
  Batch* batch_ = nullptr;
  const char* end_ = nullptr;
  const char* next_backslash_ = nullptr;
  JsonFault fault_ = JsonFault::kNone;
};

JsonDecoder::JsonDecoder(JsonOptions options) : walker_(std::make_unique<Walker>(std::move(options))) {}

JsonDecoder::~JsonDecoder() = default;

JsonFault JsonDecoder::DecodeObject(std::string_view json, Batch& batch) {
  return walker_->Object(json, batch);
}

bool JsonDecoder::DecodeElements(std::string_view json, std::size_t most, Batch& batch) {
  return walker_->Elements(json, most, batch);
}

namespace {

/// Whether white space stands between two words outside any string, as in `1 2`, which minifies to `12`.
bool SplitsAWord(std::string_view json) {
  bool after_word = false;
  bool gap = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (c == ' ' || c == '\n' || c == '\r' || c == '\t') {
      gap = true;
      continue;
    }
    const bool word = c != '"' && c != ',' && c != ':' && (c | 0x20) != '{' && (c | 0x20) != '}';
    if (word && after_word && gap) return true;
    after_word = word;
    gap = false;
    if (c != '"') continue;
    for (++at; at < json.size() && json[at] != '"'; ++at) at += json[at] == '\\' ? 1 : 0;
  }
  return false;
}

}  // namespace

std::optional<std::string_view> CompactJson(std::string_view json, Arena& arena) {
  char* compact = arena.Allocate(json.size());
  std::size_t size = 0;
  if (simdjson::minify(json.data(), json.size(), compact, size) != simdjson::SUCCESS) return std::nullopt;
  if (size != json.size() && SplitsAWord(json)) return std::nullopt;
  return std::string_view(compact, size);
}

}  // namespace tarn::ingest
