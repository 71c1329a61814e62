#include "ingest/decode/json_decoder.h"

#include <simdjson.h>

#include <array>
#include <limits>

#include "ingest/decode/json_lift.h"
#include "ingest/decode/json_text.h"
#include "ingest/decode/key_cache.h"

namespace tarn::ingest {

namespace ondemand = simdjson::ondemand;

static_assert(kPadding >= simdjson::SIMDJSON_PADDING);

/// simdjson checks only what is asked of it, so every value is visited, also those kept as raw text.
class JsonDecoder::Walker {
 public:
  explicit Walker(JsonOptions options) : options_(std::move(options)), lift_(options_.lift) {
    for (const std::string& path : options_.lift) {
      for (std::size_t byte = 0; byte < lift_starts_.size(); ++byte) {
        const auto start = static_cast<char>(byte);
        lift_starts_[byte] |= path.starts_with('*') || SameFieldName(path.substr(0, 1), {&start, 1});
      }
    }
  }

  JsonFault Object(std::string_view json, Batch& batch) {
    ondemand::object object;
    if (!json.starts_with('{')) return JsonFault::kNotObject;
    if (!Start(json, batch) || !Ok(document_.get_object().get(object))) return fault_;
    const bool lifts = !options_.lift.empty();
    // A lifted field may yet displace one that has been read.
    missing_ = options_.probe && !lifts ? tree_->leaves() : kNever;
    if (lifts) BeginLifting();
    if (!Fields(object, {.lift = lifts ? &lift_ : nullptr}, 1) || fault_ != JsonFault::kNone) return fault_;
    if (!options_.probe && !document_.at_end()) return JsonFault::kInvalid;
    if (!texts_.empty()) LiftTexts(batch);
    return fault_;
  }

  bool Elements(std::string_view json, std::size_t most, Batch& batch) {
    ondemand::array array;
    if (!Start(json, batch) || !Ok(document_.get_array().get(array))) return false;
    const std::size_t first = batch.rows();
    missing_ = kNever;
    for (auto element : array) {
      ondemand::object object;
      batch.BeginRow();
      const bool decoded =
          batch.rows() - first < most && Ok(element.get_object().get(object)) && Fields(object, {}, 1);
      batch.KeepRow();
      if (!decoded) {
        batch.Truncate(first);
        return false;
      }
    }
    return true;
  }

 private:
  /// The object being walked.
  struct Scope {
    Slot slot = 0;
    bool in_tree = true;
    bool covered = false;  ///< Nothing in it needs to go to `unmapped`.
    Place place = 0;       ///< Where that would be.
    const Lift* lift = nullptr;
  };

  struct Field {
    std::string_view quoted;
    std::string_view name;
    FieldTree::Match match;
    const Lift* lift = nullptr;
  };

  struct Text {
    std::string_view json;
    const Lift* lift;
    std::size_t depth;
  };

  void BeginLifting() {
    ++record_;
    lifted_in_.resize(tree_->size());
    names_.Clear();
    texts_.clear();
    in_text_ = false;
  }

  bool Start(std::string_view json, Batch& batch) {
    batch_ = &batch;
    tree_ = &batch.fields();
    keys_.Use(*tree_);
    detours_ = 0;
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

  bool Fields(ondemand::object& object, const Scope& scope, std::size_t depth) {
    for (auto result : object) {
      if (!Ok(result.error())) return false;
      ondemand::field& member = result.value_unsafe();
      Field field{.quoted = member.key_raw_json_token()};
      field.name = field.quoted.substr(1, field.quoted.size() - 2);
      if (HasEscape(field.name)) {
        if (!Ok(member.unescaped_key(false).get(field.name))) return false;
        if (scope.lift != nullptr) field.name = batch_->arena().Copy(field.name);
      }
      if (scope.in_tree) field.match = keys_.Resolve(scope.slot, field.name);
      const bool near_lift = scope.lift != nullptr && (depth > 1 || MayLeadToLift(field.name));
      if (near_lift) {
        if (!TakeNearLift(member.value(), field, scope, depth)) return false;
        continue;
      }
      if (options_.probe) {
        if (field.match.slot == 0) continue;
      } else if (scope.lift != nullptr) {
        Rename(field, names_.ForOwn(field.name, batch_->arena()));
      }
      if (!Take(member.value(), field, scope, depth)) return false;
      if (missing_ == 0 && depth == 1) return true;
    }
    return true;
  }

  /// Spares most keys of a flat record the look at each path.
  bool MayLeadToLift(std::string_view key) const {
    return key.empty() || lift_starts_[static_cast<std::uint8_t>(key.front())];
  }

  [[gnu::always_inline]] bool Take(ondemand::value& value, const Field& field, const Scope& scope,
                                   std::size_t depth) {
    const Slot slot = field.match.slot;
    if (slot == 0) return Skip(value, field, scope, depth);
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('{') && token.data()[1] != '}' && !(*tree_)[slot].children.empty())
      return Descend(value, field, scope, depth);
    if (batch_->IsSet(slot)) return Skip(value, field, scope, depth);
    if (!Known(value, slot, depth)) return false;
    if (batch_->IsSet(slot)) NoteSpelling(field, scope);
    return true;
  }

  /// Whether the record has the field where and as the tree has it.
  bool InPlace(const Field& field, const Scope& scope) const {
    if (field.match.exact) return scope.place == scope.slot;
    return options_.hyphenate && field.match.slot != 0 && (*tree_)[field.match.slot].parent == scope.place;
  }

  void NoteSpelling(const Field& field, const Scope& scope) {
    const Slot slot = field.match.slot;
    if (scope.covered) {
      batch_->Hold(slot, batch_->rows());
    } else if (!InPlace(field, scope)) {
      if (!options_.probe) batch_->Respell(slot, scope.place, field.quoted);
    } else if (options_.probe && (*tree_)[slot].children.empty()) {
      --missing_;
    }
  }

  bool Skip(ondemand::value& value, const Field& field, const Scope& scope, std::size_t depth) {
    if (options_.probe) return true;
    const std::string_view token = value.raw_json_token();
    if (!Check(value, depth)) return false;
    if (!scope.covered) KeepUnknown(scope.place, field.quoted, WholeValue(token));
    return true;
  }

  /// Walks an object that has fields of the tree, or objects to lift.
  [[gnu::noinline]] bool Descend(ondemand::value& value, const Field& field, const Scope& scope,
                                 std::size_t depth) {
    const Slot slot = field.match.slot;
    const bool wanted_whole = (*tree_)[slot].whole;
    // Whether all of the object's text goes to its slot, or else to `unmapped`.
    bool as_one = wanted_whole && !batch_->IsSet(slot);
    Scope inner{.slot = slot, .in_tree = slot != 0, .place = kNowhere, .lift = field.lift};
    inner.covered = as_one || scope.covered;
    if (InPlace(field, scope) && (inner.covered || !wanted_whole)) {
      inner.place = slot;
    } else if (!inner.covered && !options_.probe) {
      inner.covered = as_one = ++detours_ > kMostDetours;
      if (!as_one) inner.place = batch_->AddDetour(scope.place, field.quoted);
    }

    const std::string_view token = value.raw_json_token();
    ondemand::object object;
    if (depth >= options_.max_depth) return Fail(JsonFault::kTooDeep);
    if (!Ok(value.get_object().get(object)) || !Fields(object, inner, depth + 1)) return false;
    const std::string_view json = WholeValue(token);
    if (slot != 0 && !batch_->IsSet(slot)) {
      batch_->Set(slot, Value::Of(json, slot, Kind::kJson));
      as_one ? NoteSpelling(field, scope) : batch_->Hold(slot, batch_->rows());
    } else if (as_one && !scope.covered) {
      KeepUnknown(scope.place, field.quoted, json);
    }
    return true;
  }

  /// A field of the record itself, of a lifted object, or of one on the way there.
  [[gnu::noinline]] bool TakeNearLift(ondemand::value& value, Field field, const Scope& scope,
                                      std::size_t depth) {
    const Lift::Route route = scope.lift->Follow(field.name);
    const bool object = route.end != nullptr && value.raw_json_token().starts_with('{');
    if (route.end != nullptr && route.end->lifted() && DeferText(value.raw_json_token(), *route.end, depth))
      return Check(value, depth);
    if (route.owner != nullptr && !object) {
      // What another mapping left over does not stand for the attribute of the same name.
      const FieldTree::Match own =
          route.owner->label() == "unmapped" ? FieldTree::Match() : tree_->Resolve(0, route.own_name);
      // A mapping may also name the field by its whole path.
      const bool by_path =
          field.match.slot != 0 && ((*tree_)[field.match.slot].probed || !(*tree_)[own.slot].probed);
      if (!by_path) return TakeLifted(value, field, route, own, scope, depth);
    }
    if (depth == 1 && !options_.probe) Rename(field, names_.ForOwn(field.name, batch_->arena()));
    if (!object) return Take(value, field, scope, depth);
    field.lift = route.end;
    return Descend(value, field, scope, depth);
  }

  bool TakeLifted(ondemand::value& value, Field field, const Lift::Route& route, FieldTree::Match own,
                  const Scope& scope, std::size_t depth) {
    Scope home;
    field.match = own;
    if (names_.full()) {
      home.place = scope.place;
      home.covered = scope.covered;
      field.match.exact = false;
    } else if (!options_.probe) {
      if (route.own_name.size() != field.name.size()) field.quoted = Quoted(route.own_name, batch_->arena());
      Rename(field, names_.ForLifted(route.own_name, route.owner->label(), batch_->arena()));
    }
    if (own.slot != 0 && value.raw_json_token() != "null" && lifted_in_[own.slot] != record_) {
      lifted_in_[own.slot] = record_;
      if (batch_->IsSet(own.slot)) batch_->Displace(own.slot);
    }
    return Take(value, field, home, depth);
  }

  static void Rename(Field& field, std::optional<std::string_view> quoted) {
    if (!quoted) return;
    field.quoted = *quoted;
    field.match.exact = false;
  }

  /// Notes a string that has a sound JSON object in it, to be walked once the parser is free.
  bool DeferText(std::string_view token, const Lift& lift, std::size_t depth) {
    if (!token.starts_with("\"{") || in_text_ || texts_.size() >= kMostDetours) return false;
    if (checker_ == nullptr)
      checker_ = std::make_unique<Walker>(JsonOptions{.max_depth = options_.max_depth});
    const std::optional<std::string_view> json = checker_->ObjectIn(token, *batch_, depth);
    if (json) texts_.push_back({*json, &lift, depth + 1});
    // The probe must stumble over a bad escape too, so that both passes read the mended text.
    if (checker_->fault_ == JsonFault::kBadUnicode && !checker_->in_text_) fault_ = JsonFault::kBadUnicode;
    return json.has_value();
  }

  std::optional<std::string_view> ObjectIn(std::string_view token, Batch& batch, std::size_t depth) {
    std::string_view text;
    in_text_ = false;
    if (!Start(token, batch) || !Ok(document_.get_string(false).get(text))) return std::nullopt;
    in_text_ = true;
    const std::optional<std::string_view> json = CompactJson(text, batch.arena());
    ondemand::value value;
    const bool sound = json && Start(*json, batch) && Ok(document_.get_value().get(value)) &&
                       Check(value, depth) && document_.at_end();
    return sound ? json : std::nullopt;
  }

  void LiftTexts(Batch& batch) {
    in_text_ = true;
    for (const Text& text : texts_) {
      ondemand::object object;
      Scope scope{.in_tree = false, .place = kNowhere, .lift = text.lift};
      if (!options_.probe) scope.place = batch.AddDetour(0, Quoted(text.lift->label(), batch.arena()));
      if (!Start(text.json, batch) || !Ok(document_.get_object().get(object)) ||
          !Fields(object, scope, text.depth))
        return;
    }
  }

  void KeepUnknown(Place place, std::string_view quoted_name, std::string_view json) {
    // Neighbours become one span, or a record of millions of tiny fields would take gigabytes.
    const bool tidy = (options_.absent || options_.hyphenate) && ++tidied_ <= kMostTidied;
    if (!tidy && Batch::IsSlot(place) && batch_->ExtendUnknown(static_cast<Slot>(place), quoted_name, json))
      return;
    if (tidy && json.starts_with('"') && json.substr(1, json.size() - 2) == options_.absent) return;
    if (tidy && options_.hyphenate) {
      char* name = batch_->arena().Allocate(quoted_name.size());
      std::ranges::replace_copy(quoted_name, name, '_', '-');
      quoted_name = {name, quoted_name.size()};
    }
    if (Batch::IsSlot(place)) {
      batch_->AddUnknown(static_cast<Slot>(place), quoted_name, Value::Of(json, 0, Kind::kJson));
    } else {
      batch_->AddUnknownAt(place, quoted_name, Value::Of(json, 0, Kind::kJson));
    }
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
  /// Bounds the memory that a record of many oddly spelt objects can claim.
  static constexpr std::size_t kMostDetours = 4096;
  static constexpr std::size_t kNever = std::numeric_limits<std::size_t>::max();
  static constexpr Place kNowhere = std::numeric_limits<Place>::max();

  JsonOptions options_;
  std::size_t tidied_ = 0;
  std::size_t detours_ = 0;
  std::size_t missing_ = kNever;  ///< How many more fields a probe is looking for.
  const FieldTree* tree_ = nullptr;
  KeyCache keys_;

  Lift lift_;
  std::array<bool, 256> lift_starts_{};
  TopNames names_;
  std::uint64_t record_ = 0;
  std::vector<std::uint64_t> lifted_in_;  ///< By slot, the last record in which a lifted field took it.
  std::vector<Text> texts_;
  bool in_text_ = false;
  std::unique_ptr<Walker> checker_;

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
