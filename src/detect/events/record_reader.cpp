#include "detect/events/record_reader.h"

#include <algorithm>
#include <span>
#include <utility>

#include "ingest/decode/json_text.h"
#include "ingest/mapping/conversions.h"

namespace tarn::detect {
namespace {

using ingest::Value;
using Kind = ValueNode::Kind;

/// Columns' conditions lead to other columns, and those to more.
constexpr int kMostOpen = 6;

bool IsJson(Value value) { return value.kind() == ingest::Kind::kJson; }

/// Tarn's own word on how it read the record.
bool IsMadeUp(const Origin& field) {
  return field.name.empty() || field.name == "_pattern" || field.name == "_layout" ||
         field.name == "_file_kind";
}

}  // namespace

void RecordReader::Begin(const StoredRow& row) {
  stored_ = &row;
  ++row_;
  tree_.Clear();
  unmapped_.reset();
}

bool RecordReader::AddField(Origin& field, Texts& texts) {
  Value value = ValueOf(field).value_or(Value());
  if (!field.inside.empty()) value = Assembled(field, value);
  if (!value.null()) return AddTexts(value, texts);
  if (field.is_left) {
    FindIn(Unmapped(), field.name, field);
  } else {
    FindAround(field);
  }
  for (const JsonTree::NodeId node : found_) tree_.AddTexts(node, texts);
  return !found_.empty();
}

bool RecordReader::AddValue(ValueNode& value, Texts& texts) {
  return AddTexts(Evaluate(value).value_or(Value()), texts);
}

bool RecordReader::AddColumn(CellId cell, std::string_view path, Texts& texts) {
  const Value value = Stored(cell);
  if (path.empty() || value.null()) return AddTexts(value, texts);
  found_.clear();
  tree_.Find(tree_.Add(value.text()), path, JsonTree::Spelling::kAlike, found_);
  for (const JsonTree::NodeId node : found_) tree_.AddTexts(node, texts);
  return !found_.empty();
}

void RecordReader::AddEverything(Texts& texts) {
  tree_.AddLeaves(Unmapped(), texts);
  for (Holder* holder : graph_.searched()) {
    const CellId cell = holder->column.cell;
    if (cell != kNoCell && stored_->Lacks(cell)) continue;
    if (holder->verbatim) {
      const Value stored = cell == kNoCell ? Value() : stored_->Get(cell);
      if (stored.textual()) texts.push_back(stored.text());
      continue;
    }
    Unwind(*holder);
    if (holder->held.empty()) continue;
    const auto [field, value] = holder->held[0];
    if (IsMadeUp(*field) || std::exchange(field->listed, row_) == row_) continue;
    if (IsJson(value)) {
      tree_.AddLeaves(tree_.Add(value.text()), texts);
    } else {
      AddTexts(value, texts);
    }
  }
}

std::vector<std::string_view> RecordReader::KeysOf(const Origin& field) {
  const Value value = FindIn(Unmapped(), field.name, field);
  return value.null() || IsJson(value) ? Texts() : tree_.Keys(Unmapped(), found_[0]);
}

Value RecordReader::Stored(CellId cell) {
  if (cell == kNoCell || stored_->Lacks(cell)) return {};
  const auto index = static_cast<std::size_t>(cell);
  if (cells_.size() <= index) cells_.resize(index + 1);
  Memo& memo = cells_[index];
  if (std::exchange(memo.row, row_) != row_) {
    const Value value = stored_->Get(cell);
    memo.value = value.textual() ? Value::Of(tree_.arena().Copy(value.text()), 0, value.kind()) : value;
  }
  return memo.value;
}

JsonTree::NodeId RecordReader::Unmapped() {
  if (!unmapped_) {
    const Value json = Stored(graph_.unmapped().cell);
    unmapped_ = json.textual() ? tree_.Add(json.text()) : JsonTree::kNowhere;
  }
  return *unmapped_;
}

bool RecordReader::AddTexts(Value value, Texts& texts) {
  if (value.null()) return false;
  if (IsJson(value) && value.text().starts_with('[')) {
    tree_.AddTexts(tree_.Add(value.text()), texts);
  } else {
    texts.push_back(TextOf(value, tree_.arena()));
  }
  return true;
}

Value RecordReader::Left(Origin& field) {
  if (std::exchange(field.left.row, row_) != row_) {
    field.left.value = FindIn(Unmapped(), field.name, field);
    field.is_left = !found_.empty();
  }
  return field.left.value;
}

Value RecordReader::FindIn(JsonTree::NodeId root, std::string_view path, const Origin& field) {
  found_.clear();
  // What the definition reads is sought just as ingest sought it.
  const auto spelling = field.named ? JsonTree::Spelling::kAlike : JsonTree::Spelling::kLoose;
  tree_.Find(root, path, field.has_twin ? JsonTree::Spelling::kExact : spelling, found_);
  return found_.size() == 1 ? tree_.ValueOf(found_[0]) : Value();
}

Value RecordReader::FindAround(Origin& field) {
  for (Origin* outer : field.around) {
    const Value json = ValueOf(*outer).value_or(Value());
    if (!json.textual()) continue;
    const std::string_view rest = std::string_view(field.name).substr(outer->name.size() + 1);
    const Value value = FindIn(tree_.Add(json.text()), rest, field);
    if (!found_.empty()) return value;
  }
  found_.clear();
  return {};
}

/// An object of which columns have taken members gets them back, under dotted keys.
Value RecordReader::Assembled(Origin& field, Value rest) {
  if (!rest.null() && !(IsJson(rest) && rest.text().starts_with('{'))) return rest;
  std::string json(rest.null() ? "{" : rest.text().substr(0, rest.text().size() - 1));
  const std::size_t size = json.size();
  for (Origin* member : field.inside) {
    if (!Left(*member).null() || !FindAround(*member).null()) continue;
    const Value value = Held(*member).value_or(Value());
    if (value.null()) continue;
    if (json.size() > 1) json += ',';
    ingest::AppendJsonString(std::string_view(member->name).substr(field.name.size() + 1), json);
    Value written;
    Convert(&value, 1, ingest::ValueType::kJson, tree_.arena(), &written);
    json += ':';
    if (value.kind() == ingest::Kind::kTime) {
      ingest::AppendJsonString(written.text(), json);
    } else {
      json += written.text();
    }
  }
  return json.size() == size ? rest : Value::Of(tree_.arena().Copy(json += '}'), 0, ingest::Kind::kJson);
}

RecordReader::Known RecordReader::Evaluate(ValueNode& node) {
  if (node.memo.row == row_) return node.memo.value;
  const std::uint64_t doubts = doubts_;
  const Known value = Compute(node);
  if (value && doubts == doubts_) node.memo = {row_, *value};
  return value;
}

RecordReader::Known RecordReader::Compute(ValueNode& node) {
  switch (node.kind) {
    case Kind::kField:
      return ValueOf(*node.origin);
    case Kind::kColumn:
      return Stored(node.cell);
    case Kind::kConstant:
      return Value::Of(tree_.arena().Copy(node.text), 0);
    case Kind::kUnknown:
      return std::nullopt;
    case Kind::kFirst:
      for (ValueNode* choice : node.inputs) {
        if (const Known value = Evaluate(*choice); !value || !value->null()) return value;
      }
      return Value();
    case Kind::kJoin:
    case Kind::kSum:
      return Combine(node);
    case Kind::kGuard: {
      const Verdict verdict = Passes(node);
      const Known value = verdict == Verdict::kNo ? Value() : Evaluate(*node.inputs[0]);
      return verdict == Verdict::kMaybe && value && !value->null() ? std::nullopt : value;
    }
    default: {
      const Known value = Evaluate(*node.inputs[0]);
      if (!value) return value;
      return node.steps == nullptr ? ToText(*value, tree_.arena()) : node.steps->Apply(*value, tree_.arena());
    }
  }
}

RecordReader::Known RecordReader::Combine(ValueNode& node) {
  const std::size_t first = candidates_.size();
  bool unknown = false;
  bool null = false;
  // The stack of candidates serves, since whatever is worked out meanwhile leaves it as it was.
  for (std::size_t place = 0; place < node.inputs.size() && !null; ++place) {
    const Known part = Evaluate(*node.inputs[place]);
    const Value value = part.value_or(Value());
    candidates_.push_back(
        {nullptr, node.kind == Kind::kSum ? ToInteger(value) : ToText(value, tree_.arena())});
    (part ? null : unknown) |= candidates_.back().value.null();
  }
  std::uint64_t sum = 0;
  text_.clear();
  for (std::size_t place = 0; !null && !unknown && place < node.inputs.size(); ++place) {
    const Value part = candidates_[first + place].value;
    if (node.kind == Kind::kSum) {
      sum += static_cast<std::uint64_t>(part.integer) * static_cast<std::uint64_t>(node.factors[place]);
    } else {
      text_.append(place == 0 ? std::string_view() : node.text).append(part.text());
    }
  }
  candidates_.resize(first);
  if (null) return Value();
  if (unknown) return std::nullopt;
  return node.kind == Kind::kSum ? Value::Of(static_cast<std::int64_t>(sum), 0)
                                 : Value::Of(tree_.arena().Copy(text_), 0);
}

RecordReader::Verdict RecordReader::Passes(const ValueNode& guard) {
  const Verdict when = Matches(guard.when);
  if (when == Verdict::kNo || guard.unless.empty()) return when;
  const Verdict unless = Matches(guard.unless);
  if (unless == Verdict::kNo) return when;
  return unless == Verdict::kYes ? Verdict::kNo : Verdict::kMaybe;
}

RecordReader::Verdict RecordReader::Matches(const std::vector<PatternTest>& tests) {
  Verdict verdict = Verdict::kYes;
  for (const auto& [of, patterns] : tests) {
    if (of->as_text.row != row_) {
      const Known value = Evaluate(*of);
      if (!value) {
        verdict = Verdict::kMaybe;
        continue;
      }
      of->as_text = {of->memo.row, value->null() ? Value() : Value::Of(TextOf(*value, tree_.arena()), 0)};
    }
    const Value text = of->as_text.value;
    if (text.null() || (patterns != nullptr && patterns->Find(text.text()) < 0)) return Verdict::kNo;
  }
  return verdict;
}

RecordReader::Known RecordReader::ValueOf(Origin& origin) {
  if (origin.memo.row == row_) return origin.memo.value;
  const std::uint64_t doubts = doubts_;
  Known value = Left(origin);
  if (!origin.is_left && !origin.around.empty()) value = FindAround(origin);
  if (!origin.is_left && value->null()) value = Held(origin);
  if (value && doubts == doubts_) origin.memo = {row_, *value};
  return value;
}

RecordReader::Known RecordReader::Held(Origin& origin) {
  bool unknown = false;
  for (Holder* holder : origin.holders) {
    const Known value = HeldBy(*holder, origin);
    if (value && !value->null()) return value;
    unknown = unknown || !value;
  }
  return unknown ? std::nullopt : Known(Value());
}

RecordReader::Known RecordReader::HeldBy(Holder& holder, const Origin& origin) {
  if (holder.column.cell != kNoCell && stored_->Lacks(holder.column.cell)) return Value();
  const bool settled = Unwind(holder);
  const auto held = std::ranges::find(holder.held, &origin, &Holder::Held::origin);
  if (!holder.open && held != holder.held.end()) return held->value;
  return settled ? Known(Value()) : std::nullopt;
}

/// The field's value if the row has it elsewhere. Its slot is kWhole if it would not be there, had the asking
/// column held it.
RecordReader::Known RecordReader::Settled(Origin& origin, const Holder& asking, bool sure) {
  const Value left = Left(origin);
  if (origin.is_left) return WithSlot(left, origin.around.empty() ? kWhole : 0);
  if (!origin.around.empty()) {
    if (const Value inner = FindAround(origin); !inner.null()) return inner;
  }
  if (origin.certain != nullptr && origin.certain != &asking) return Held(origin).value_or(Value());
  if (sure || std::ranges::count(origin.holders, &asking) == 0) return std::nullopt;
  for (Holder* better : origin.holders) {
    if (better == &asking) break;
    if (const Value value = HeldBy(*better, origin).value_or(Value()); !value.null()) return value;
  }
  return std::nullopt;
}

/// Works out what the holder holds. False if that rests on one which is still being worked out.
bool RecordReader::Unwind(Holder& holder) {
  if (holder.row == row_) return true;
  if (holder.open || open_ == kMostOpen) {
    if (!holder.open) holder.held.clear();
    ++doubts_;
    return false;
  }
  holder.open = true;
  holder.held.clear();
  ++open_;
  const std::uint64_t doubts = doubts_;
  if (const Value stored = Observe(holder); !stored.null()) {
    const std::size_t first = candidates_.size();
    const Value known = Trace(*holder.value, stored, true, holder);
    if (candidates_.size() > first) Choose(holder, first, Same(known, stored) ? known : Value());
    candidates_.resize(first);
  }
  holder.open = false;
  if (--open_ > 0 && doubts != doubts_) return false;
  holder.row = row_;
  return true;
}

/// Proposes the origins whose value the node's may be, given that it is `stored`, up to the first choice that
/// is known to have a value, which it returns. `sure` says that the node did give the holder's value.
Value RecordReader::Trace(ValueNode& node, Value stored, bool sure, const Holder& holder) {
  ingest::Arena& arena = tree_.arena();
  const auto propose = [&](bool last) {
    if (!stored.null()) candidates_.push_back({node.origin, stored, last});
    return Value();
  };
  if (!node.may_hold) {
    if (const Known value = Evaluate(node); value || node.steps == nullptr) return value.value_or(Value());
    // It reads fields that this very column may hold, of which `unmapped` may have one.
    const Value left = Trace(*node.inputs[0], {}, false, holder);
    return left.null() ? left : node.steps->Apply(WithSlot(left, 0), arena);
  }
  switch (node.kind) {
    case Kind::kField: {
      const Known value = Settled(*node.origin, holder, sure);

      return value ? *value : propose(false);
    }
    case Kind::kFirst:
      for (ValueNode* choice : node.inputs) {
        const Value value = Trace(*choice, stored, sure && node.inputs.size() == 1, holder);
        if (!value.null()) return value;
      }
      return {};
    case Kind::kJoin: {
      if (const Known value = Evaluate(node)) return *value;
      return stored.textual() && stored.text().find(node.text) != std::string_view::npos ? propose(true)
                                                                                         : Value();
    }
    case Kind::kText:
      return ToText(Trace(*node.inputs[0], IsJson(stored) ? Value() : stored, sure, holder), arena);
    case Kind::kSteps: {
      Value undone = node.steps->Undo(stored, arena);
      if (!sure && !undone.null()) {
        const Value again = node.steps->Apply(WithSlot(undone, kWhole), arena);
        if (again.slot() != kWhole || !Same(again, stored)) undone = {};
      }
      const std::size_t first = candidates_.size();
      const Value value = Trace(*node.inputs[0], undone, sure, holder);
      for (Candidate& candidate : std::span(candidates_).subspan(first))
        candidate.unlikely = candidate.unlikely || node.steps->SeldomHolds();
      return node.steps->Apply(value, arena);
    }
    case Kind::kPiece: {
      const Value whole = Trace(*node.inputs[0], {}, false, holder);
      return whole.null() ? propose(false) : node.steps->Apply(WithSlot(whole, 0), arena);
    }
    case Kind::kGuard:
      return sure ? Trace(*node.inputs[0], stored, true, holder) : TraceGuard(node, stored, holder);
    default:
      return Evaluate(node).value_or(Value());
  }
}

Value RecordReader::TraceGuard(ValueNode& guard, Value stored, const Holder& holder) {
  const Verdict verdict = Passes(guard);
  if (verdict == Verdict::kNo) return {};
  const std::size_t first = candidates_.size();
  const Value value = Trace(*guard.inputs[0], stored, false, holder);
  if (verdict == Verdict::kMaybe) return Same(value, stored) ? value : Value();
  if (!guard.when.empty() && candidates_.size() > first) candidates_.back().last = true;
  return value;
}

/// Of the candidates, those that `found_in` expects in this event. Or else, unless a later choice explains
/// the value, those that it says nothing of. `alike` is what such a choice gives, if that is the stored
/// value.
void RecordReader::Choose(Holder& holder, std::size_t first, Value alike) {
  const bool explained = !alike.null() && alike.slot() == 0;
  const auto take = [&](std::size_t at) {
    holder.held.push_back({candidates_[at].origin, candidates_[at].value});
  };
  std::size_t end = candidates_.size();
  if (end == first + 1 && alike.null()) return take(first);
  for (std::size_t at = first; at < end; ++at) {
    const std::vector<ValueNode*>& tests = candidates_[at].origin->expected;
    const bool expected = std::ranges::any_of(
        tests, [&](ValueNode* test) { return !Evaluate(*test).value_or(Value()).null(); });
    if (expected) take(at);
    if (candidates_[at].last && (expected || tests.empty())) end = at + 1;
  }
  if (explained || !holder.held.empty()) return;
  for (std::size_t at = first; at < end; ++at) {
    if (candidates_[at].origin->expected.empty() && !candidates_[at].unlikely) take(at);
  }
  if (holder.held.empty() && alike.null()) take(first);
}

bool RecordReader::Same(Value a, Value b) {
  if (a.null() || b.null()) return false;
  if (!a.textual() && a.kind() == b.kind()) return a.integer == b.integer;
  return TextOf(a, tree_.arena()) == TextOf(b, tree_.arena());
}

}  // namespace tarn::detect
