#include "detect/events/step_chain.h"

#include <fmt/format.h>

#include <optional>

#include "ingest/mapping/compiler.h"
#include "ingest/mapping/conversions.h"
#include "ingest/mapping/inner_text.h"

namespace tarn::detect {

using ingest::Kind;
using ingest::Value;
using ingest::ValueSpec;
using ingest::ValueType;

namespace {

Value Copied(Value value, ingest::Arena& arena) {
  return value.textual() ? Value::Of(arena.Copy(value.text()), value.slot(), value.kind()) : value;
}

}  // namespace

Value WithSlot(Value value, ingest::Slot slot) {
  if (value.null()) return value;
  return value.textual() ? Value::Of(value.text(), slot, value.kind())
                         : Value::Of(value.integer, slot, value.kind());
}

std::string_view TextOf(Value value, ingest::Arena& arena) {
  return value.textual() ? value.text() : ToText(value, arena).text();
}

struct StepChain::Compiled {
  ingest::Program program{false};
  /// Neighbouring events mostly give a lookup the same text. Both are in the program's own memory.
  std::optional<Value> last_in;
  Value last_out;
  ingest::Column result;
};

StepChain::StepChain(ValueSpec steps, const ingest::SourceDefinition& source) : source_(source) {
  steps.origin = ValueSpec::Origin::kFrom;
  steps.text = ".";
  steps.first.clear();
  steps.items.clear();
  steps.when.clear();
  steps.unless.clear();
  steps.split.reset();
  steps_ = std::move(steps);
}

StepChain::~StepChain() = default;

bool StepChain::MayHold(const ValueSpec& steps) {
  return steps.lookup.empty() && steps.find.empty() && !steps.get && !steps.pair && !steps.after &&
         !steps.after_last && !steps.before && steps.parse != ValueSpec::Syntax::kKeyValue;
}

void StepChain::Compile() {
  auto compiled = std::make_unique<Compiled>();
  compiled->program.fields().Add(".");
  std::vector<ingest::NamedValue> columns = {{"", steps_}};
  // A column would take only text, and JSON keeps whatever the steps give.
  if (!steps_.type) columns[0].value.type = ValueType::kJson;
  const std::vector<ingest::NamedValue> no_fields;
  ingest::Compiler(source_, no_fields, columns, compiled->program).AddColumn(columns[0], compiled->result);
  compiled->program.Freeze();
  compiled_ = std::move(compiled);
}

Value StepChain::Apply(Value value, ingest::Arena& arena) {
  if (value.null() && !steps_.fallback) return {};
  if (compiled_ == nullptr) Compile();
  auto& [program, last_in, last_out, result] = *compiled_;
  if (!last_in || last_in->tag != value.tag ||
      (value.textual() ? last_in->text() != value.text() : last_in->integer != value.integer)) {
    ingest::Batch& batch = program.batch();
    batch.Clear();
    last_in = Copied(value, batch.arena());
    batch.BeginRow();
    batch.Set(kWhole, *last_in);
    batch.KeepRow();
    program.Run();
    const Value out = (*result.values)[0];
    last_out = WithSlot(steps_.type || out.null() ? out : ingest::ReadJsonValue(out.text(), batch.arena()),
                        out.slot() == kWhole ? kWhole : 0);
  }
  return Copied(last_out, arena);
}

Value StepChain::Undo(Value stored, ingest::Arena& arena) const {
  if (stored.null()) return {};
  if (steps_.type == ValueType::kJson && stored.kind() == Kind::kText)
    return ingest::ReadJsonValue(stored.text(), arena);
  if (steps_.type != ValueType::kEpochMs && !steps_.scale) return stored;
  const Value number = ToInteger(stored);
  if (number.null()) return {};
  if (!steps_.scale) {
    Micros time = 0;
    return __builtin_mul_overflow(number.integer, kMicrosPerMilli, &time) ? Value()
                                                                          : Value::Of(time, 0, Kind::kTime);
  }
  const double unscaled = static_cast<double>(number.integer) / static_cast<double>(*steps_.scale);
  return Value::Of(arena.Copy(fmt::format("{}", unscaled)), 0, Kind::kLiteral);
}

}  // namespace tarn::detect
