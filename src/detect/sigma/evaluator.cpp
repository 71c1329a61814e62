#include "detect/sigma/evaluator.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "detect/sigma/checks.h"
#include "detect/sigma/pattern.h"

namespace tarn::detect::sigma {
namespace {

using Kind = Program::Step::Kind;

constexpr std::size_t kRemembered = 8192;
constexpr std::size_t kLongestRemembered = 1024;

}  // namespace

void Workspace::MoveTo(EventBatch& batch, std::size_t row) {
  batch_ = &batch;
  row_ = row;
  ++event_;
}

const FieldValues& Workspace::Get(std::size_t field) {
  Fetched& fetched = fields_[field];
  if (fetched.event != event_) fetched = {event_, batch_->Get(row_, field)};
  return fetched.values;
}

bool Workspace::RulesOut(std::size_t field, const Sieve& sieve) {
  if (fields_[field].event == event_) return false;
  const auto superset = batch_->GetSuperset(row_, field);
  return superset &&
         std::ranges::none_of(superset->texts, [&](std::string_view text) { return sieve.MayHave(text); });
}

const std::vector<std::uint32_t>& Workspace::Find(LiteralSet& literals, std::string_view text) {
  std::vector<std::uint32_t>* found = &found_;
  if (text.size() <= kLongestRemembered) {
    remembered_.resize(kRemembered);
    const std::uint64_t wide =
        XXH3_64bits(text.data(), text.size()) ^ (reinterpret_cast<std::uintptr_t>(&literals) / 8);
    const auto hash = static_cast<std::uint32_t>(wide >> 32);
    Remembered& slot = remembered_[wide % kRemembered];
    if (slot.hash == hash && slot.literals == &literals && slot.text == text) return slot.found;
    if (std::exchange(slot.missed, hash) == hash) {
      slot.literals = &literals;
      slot.hash = hash;
      slot.text = text;
      found = &slot.found;
    }
  }
  Frame(text, false, scratch_);
  literals.Find(scratch_, *found);
  return *found;
}

Evaluator::Evaluator(Program program, Workspace& workspace)
    : program_(std::move(program)), workspace_(workspace), literals_(program_.fields.size()) {
  for (const Program::Field& field : program_.fields) sieves_.push_back(Sieve::For(field.literals));
}

const std::vector<std::uint32_t>& Evaluator::Run() {
  met_.clear();
  bits_ = program_.initial_bits;
  for (const std::uint32_t field : program_.leading_fields) Search(field);
  for (std::size_t first = 0, word = 0; first < program_.branches.size(); first += 64) {
    std::uint64_t live = ~std::uint64_t{0};
    for (std::size_t need = 0; need < Program::kNeeds; ++need) live &= bits_[word++];
    for (; live != 0; live &= live - 1) {
      const Program::Branch& branch = program_.branches[first + std::countr_zero(live)];
      const bool known = !met_.empty() && met_.back() == branch.condition;
      if (!known && Holds(branch.step)) met_.push_back(branch.condition);
    }
  }
  return met_;
}

void Evaluator::Search(std::uint32_t place) {
  Program::Field& field = program_.fields[place];
  Set(field.searched_bit);
  const Sieve* sieve = sieves_[place].get();
  if (sieve != nullptr && workspace_.RulesOut(field.place, *sieve)) return;
  for (const std::string_view text : workspace_.Get(field.place).texts) {
    if (sieve != nullptr && !sieve->MayHave(text)) continue;
    if (!literals_[place]) literals_[place].emplace(std::exchange(field.literals, {}));
    for (const std::uint32_t literal : workspace_.Find(*literals_[place], text)) {
      const Program::Bits* end = field.effects.data() + field.first_effect[literal + 1];
      for (const auto* effect = field.effects.data() + field.first_effect[literal]; effect != end; ++effect) {
        bits_[effect->word] |= effect->mask;
      }
    }
  }
}

bool Evaluator::Holds(std::uint32_t place) {
  const Program::Step& step = program_.steps[place];
  if (step.kind == Kind::kAtom) {
    if (!IsSet(program_.fields[step.place].searched_bit)) Search(step.place);
    return IsSet(step.bit);
  }
  if (step.bit == Program::kNoBit) return Evaluate(step);
  if (!IsSet(step.bit) && Evaluate(step)) Set(step.bit + 1);
  Set(step.bit);
  return IsSet(step.bit + 1);
}

bool Evaluator::Evaluate(const Program::Step& step) {
  if (step.kind == Kind::kCheck) return Check(program_.checks[step.place]);
  if (step.kind == Kind::kNot) return !Holds(program_.parts[step.place]);
  const bool decisive = step.kind == Kind::kAny;
  for (std::uint32_t i = 0; i < step.part_count; ++i) {
    if (Holds(program_.parts[step.place + i]) == decisive) return decisive;
  }
  return !decisive;
}

bool Evaluator::Check(Program::Check& check) {
  const Test* test = check.test.get();
  const FieldValues& field = workspace_.Get(check.fields.front());
  if (std::holds_alternative<Exists>(*test)) return field.exists || !field.texts.empty();
  if (field.texts.empty()) return std::holds_alternative<Null>(*test);
  if (const auto* reference = std::get_if<Reference>(test)) {
    return Passes(*reference, field.texts, workspace_.Get(check.fields.back()).texts);
  }
  return std::ranges::any_of(field.texts, [&](std::string_view text) {
    if (const auto* regex = std::get_if<Regex>(test)) return Passes(*regex, true, text, workspace_.scratch());
    if (const auto* comparison = std::get_if<Comparison>(test)) return Passes(*comparison, text);
    if (const auto* networks = std::get_if<Networks>(test)) return networks->Contain(text);
    const auto* patterns = std::get_if<Patterns>(test);
    if (patterns == nullptr) return false;
    if (!check.regex) check.regex.emplace(RegexOf(check.pattern), "");
    return Passes(*check.regex, patterns->cased, text, workspace_.scratch());
  });
}

}  // namespace tarn::detect::sigma
