#include "ingest/input/json_envelope.h"

#include <algorithm>
#include <optional>

#include "ingest/decode/field_tree.h"
#include "ingest/decode/json_nesting.h"
#include "ingest/decode/json_text.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kBlanks = " \t\r\n";
/// No verdict depends on more, so none depends on where a window ends.
constexpr std::size_t kLookAhead = kMiB;

/// What a key is to a list of dotted paths.
struct Role {
  bool named = false;
  std::string_view way;  ///< The start of a path that leads through it, up to and with the next dot.
};

Role RoleOf(const std::vector<std::string>& paths, std::string_view prefix, std::string_view key) {
  Role role;
  const std::size_t size = prefix.size() + key.size();
  for (const std::string_view path : paths) {
    if (size > path.size() || (size < path.size() && path[size] != '.')) continue;
    if (!SameFieldName(path.substr(prefix.size(), key.size()), key)) continue;
    if (!SameFieldName(path.substr(0, prefix.size()), prefix)) continue;
    if (size == path.size()) {
      role.named = true;
    } else {
      role.way = path.substr(0, size + 1);
    }
  }
  return role;
}

bool HasListOfObjects(std::string_view json) {
  for (std::size_t at = json.find('['); at != kNone; at = json.find('[', at)) {
    at = json.find_first_not_of(kBlanks, at + 1);
    if (at != kNone && json[at] == '{') return true;
  }
  return false;
}

}  // namespace

/// Reads as little of an object as it takes, and stops at anything odd.
class JsonEnvelope::Scanner {
 public:
  Scanner(const JsonEnvelope& envelope, std::string_view text, bool at_end)
      : envelope_(envelope),
        text_(text.substr(0, kLookAhead)),
        complete_(at_end || text.size() >= kLookAhead) {}

  Verdict Judge(bool first_key_only) {
    first_key_only_ = first_key_only || envelope_.times_.empty();
    const Found found = Object("", true);
    if (ran_out_ && !complete_) return Verdict::kUndecided;
    const bool envelope = found == Found::kRecords || (found != Found::kEvent && likely_ && !null_time_) ||
                          (found == Found::kNoEnd && has_objects_);
    return envelope ? Verdict::kEnvelope : Verdict::kRecord;
  }

  Member ReadMember(std::string_view prefix) {
    Member member{Member::Kind::kMalformed};
    if (const std::optional<std::string_view> key = Key()) {
      const Role role = RoleOf(envelope_.records_, prefix, *key);
      const std::size_t value = at_;
      if (role.named && Take('[')) {
        member.kind = Member::Kind::kRecords;
      } else if (!role.way.empty() && Take('{')) {
        member = {.kind = Member::Kind::kOnTheWay, .path = role.way};
      } else if (SkipValue()) {
        const bool objects = HasListOfObjects(text_.substr(value, at_ - value));
        member.kind = objects ? Member::Kind::kObjects : Member::Kind::kPaging;
      }
    }
    member.size = at_;
    return ran_out_ && !complete_ ? Member{Member::Kind::kUndecided} : member;
  }

 private:
  enum class Found : std::uint8_t { kNothing, kEvent, kRecords, kNoEnd };

  /// An event shows itself by its time field, and an array of records by holding an event.
  Found Object(std::string_view prefix, bool outer) {
    Take('{');
    if (Take('}')) return Found::kNothing;
    do {
      const std::optional<std::string_view> key = Key();
      const Found found = key ? Field(prefix, *key, outer) : Found::kNoEnd;
      if (found != Found::kNothing) return found;
      first_key_ = false;
    } while (Take(','));
    return Take('}') ? Found::kNothing : Found::kNoEnd;
  }

  Found Field(std::string_view prefix, std::string_view key, bool outer) {
    const char start = Peek();
    const Role records = outer ? RoleOf(envelope_.records_, prefix, key) : Role();
    const bool opens = records.named && start == '[';
    const bool leads = !records.way.empty() && start == '{';
    if (first_key_only_ && !likely_ && !(first_key_ && (opens || leads))) return Found::kEvent;
    if (opens) return Array();
    if (leads) return Object(records.way, true);
    const Role time = RoleOf(envelope_.times_, prefix, key);
    if (time.named && start != 'n') return Found::kEvent;
    null_time_ = null_time_ || (time.named && outer);
    if (!time.way.empty() && start == '{') return Object(time.way, outer);
    return SkipValue() ? Found::kNothing : Found::kNoEnd;
  }

  Found Array() {
    if (envelope_.times_.empty()) return Found::kRecords;
    Take('[');
    likely_ = likely_ || first_key_ || Peek() == ']';
    has_objects_ = has_objects_ || Peek() == '{';
    if (Take(']')) return Found::kNothing;
    do {
      if (Peek() == '{') {
        const Found found = Object("", false);
        if (found != Found::kNothing) return found == Found::kEvent ? Found::kRecords : found;
      } else if (!SkipValue()) {
        return Found::kNoEnd;
      }
    } while (Take(','));
    return Take(']') ? Found::kNothing : Found::kNoEnd;
  }

  /// The next byte that is not blank, or 0.
  char Peek() {
    while (at_ < text_.size() && text_[at_] <= ' ' && kBlanks.find(text_[at_]) != kNone) ++at_;
    if (at_ < text_.size()) return text_[at_];
    ran_out_ = true;
    return 0;
  }

  bool Take(char c) {
    const bool found = Peek() == c;
    at_ += found ? 1 : 0;
    return found;
  }

  std::optional<std::string_view> String() {
    if (!Take('"')) return std::nullopt;
    for (const std::size_t start = at_; at_ < text_.size(); at_ += text_[at_] == '\\' ? 2 : 1) {
      if (text_[at_] == '\n') return std::nullopt;
      if (text_[at_] == '"') return text_.substr(start, at_++ - start);
    }
    ran_out_ = true;
    return std::nullopt;
  }

  std::optional<std::string_view> Key() {
    const std::optional<std::string_view> key = String();
    return key && Take(':') ? key : std::nullopt;
  }

  bool SkipValue() {
    const char start = Peek();
    if (start == '"') return String().has_value();
    if (start == '{' || start == '[') return SkipBrackets();
    const std::size_t end = text_.find_first_of(",]} \t\r\n", at_);
    ran_out_ = ran_out_ || end == kNone;
    if (end == kNone) return false;
    const std::string_view word = text_.substr(at_, end - at_);
    at_ = end;
    return word == "true" || word == "false" || word == "null" || IsJsonNumber(word);
  }

  /// Gives up soon after a line that was cut short, or each such line would cost a whole look ahead.
  bool SkipBrackets() {
    for (JsonNesting nesting(0);;) {
      const JsonNesting::Stop stop = nesting.Advance(text_, at_);
      if (stop == JsonNesting::Stop::kClosed) return true;
      const bool broken = nesting.in_string() || nesting.depth() > envelope_.max_depth_;
      if (stop == JsonNesting::Stop::kNewline && broken) return false;
      const char previous = text_[text_.find_last_not_of(kBlanks, at_ - 1)];
      const char next = Peek();
      if (ran_out_ || (next == '{' && std::string_view("[,:").find(previous) == kNone)) return false;
    }
  }

  const JsonEnvelope& envelope_;
  std::string_view text_;
  bool complete_;
  std::size_t at_ = 0;
  bool ran_out_ = false;
  bool first_key_only_ = false;
  bool first_key_ = true;
  bool likely_ = false;     ///< The array comes first or is empty, so it needs no event to count.
  bool null_time_ = false;  ///< It may be an event without its time, which must reach quarantine.
  bool has_objects_ = false;
};

JsonEnvelope::JsonEnvelope(const FormatSpec& format, const Limits& limits)
    : records_(format.records_keys), times_(format.time_fields), max_depth_(limits.json_depth) {
  for (const std::string& lift : format.lift) {
    const std::size_t any = lift.find(".*");
    for (const std::string& time : format.time_fields)
      times_.push_back(any == kNone ? std::string(lift).append(".").append(time) : lift.substr(0, any));
  }
}

JsonEnvelope::Verdict JsonEnvelope::Judge(std::string_view text, bool at_end, bool first_key_only) const {
  return records_.empty() ? Verdict::kRecord : Scanner(*this, text, at_end).Judge(first_key_only);
}

JsonEnvelope::Member JsonEnvelope::ReadMember(std::string_view text, bool at_end,
                                              std::string_view prefix) const {
  return Scanner(*this, text, at_end).ReadMember(prefix);
}

}  // namespace tarn::ingest
