#include "ingest/mapping/compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "ingest/definition/keep_spec.h"
#include "ingest/definition/named_values.h"
#include "ingest/definition/spelling.h"
#include "ingest/mapping/conversions.h"
#include "ingest/mapping/field_hash.h"
#include "ingest/mapping/object_steps.h"
#include "ingest/mapping/regex.h"
#include "ingest/mapping/sql_step.h"
#include "ingest/mapping/time_step.h"

namespace tarn::ingest {
namespace {

using Source = ValueSpec::Origin;

constexpr std::size_t kNone = std::string_view::npos;

bool IsTime(std::optional<ValueType> type) {
  return type == ValueType::kTimestamp || type == ValueType::kEpochMs;
}

/// Gives the line to a mistake that a step finds in its own text.
template <typename Make>
auto AtLine(const SourceDefinition& source, int line, Make make) {
  try {
    return make();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidInput) throw;
    source.Refuse(line, error.what(), error.hint());
  }
}

std::set<std::string> Inside(const std::set<std::string>& fields, const std::string& path) {
  std::set<std::string> inner;
  for (const std::string& field : fields) inner.insert(fmt::format("{}.{}", field, path));
  return inner;
}

Value Matched(const Regex& regex, Value value) {
  const std::optional<Regex::Found> found = regex.Find(value.text());
  if (!found || found->wanted.empty()) return {};
  return found->wanted.size() == value.text().size() ? value : Value::Of(found->wanted, 0);
}

}  // namespace

Compiler::Compiler(const SourceDefinition& source, const std::vector<NamedValue>& fields,
                   const std::vector<NamedValue>& columns, Program& program)
    : source_(source), fields_(fields), columns_(columns), program_(program) {}

void Compiler::CheckFields() {
  for (const NamedValue& field : fields_) Named("$" + field.name, field.value.line);
}

const Step& Compiler::Condition(const ValueSpec& spec) {
  if (spec.origin != Source::kSql) return Compile(spec, ValueType::kBoolean);
  return Guarded(Converted(Sql(spec, true), ValueType::kBoolean, spec), spec);
}

void Compiler::ShareOnlyTime() {
  std::erase_if(named_, [](const auto& entry) { return entry.first != "$ts"; });
  shared_.clear();
}

const Step& Compiler::Compile(const ValueSpec& spec, std::optional<ValueType> inherited) {
  if (spec.list()) source_.Refuse(spec.line, "a list can only be a column, and not inside another list");
  const std::optional<ValueType> type = spec.type ? spec.type : inherited;
  if (!spec.time.empty() && !IsTime(type))
    source_.Refuse(spec.line, "format, zone and year are for a time", "add type: timestamp");
  const Step* step = &Reshape(Reach(Origin(spec, spec.reshaped() ? std::nullopt : type), spec), spec);
  if (!spec.lookup.empty() || spec.fallback) step = &Lookup(*step, spec, type);
  return Guarded(Converted(*step, type, spec), spec);
}

const Step& Compiler::Origin(const ValueSpec& spec, std::optional<ValueType> type) {
  if (spec.origin == Source::kFrom)
    return Named(spec.text, spec.line, (spec.pair && !spec.reaches()) || type == ValueType::kJson);
  if (spec.origin == Source::kValue)
    return Constant(spec.text, spec.time.empty() ? type : std::nullopt, spec.line);
  if (spec.origin == Source::kSql) return Sql(spec, false);
  Steps inputs;
  if (spec.origin == Source::kFirst) {
    for (ValueSpec choice : spec.first) {
      if (IsTime(type) && IsTime(choice.type.value_or(*type))) {
        if (choice.time.formats.empty()) choice.time.formats = spec.time.formats;
        if (!choice.time.zone) choice.time.zone = spec.time.zone;
        if (!choice.time.year) choice.time.year = spec.time.year;
      }
      inputs.push_back(&Converted(Compile(choice, type), type, spec));
    }
    const Step& first = Add(MakeFirst(inputs), inputs, type);
    if (std::ranges::all_of(inputs, [&](const Step* in) { return verbatim_.contains(in); }))
      verbatim_.insert(&first);
    return first;
  }
  if (spec.items.empty()) source_.Refuse(spec.line, "a join or sum needs a name");
  for (const std::string& name : spec.items) inputs.push_back(&Named(name, spec.line));
  if (spec.origin == Source::kSum) return Add(MakeSum(inputs, spec.factors), inputs, ValueType::kLong);
  return Add(MakeJoin(inputs, spec.text, program_.fields().AddDerived()), inputs, ValueType::kString);
}

const Step& Compiler::Sql(const ValueSpec& spec, bool condition) {
  Steps inputs;
  const auto find_input = [&](const std::string& name) -> const Step& {
    inputs.push_back(&Named(name, spec.line));
    return *inputs.back();
  };
  StepPtr step = AtLine(source_, spec.line, [&] { return MakeSql(spec.text, condition, find_input); });
  return Add(std::move(step), inputs);
}

const Step& Compiler::Reach(const Step& origin, const ValueSpec& spec) {
  const Step* step = &origin;
  const bool verbatim = verbatim_.contains(step);
  const auto then = [&](const std::string& what, const std::function<Step&()>& make) {
    step = &Shared(step, what, make);
    if (verbatim) verbatim_.insert(step);
  };
  if (spec.parse) {
    then(fmt::format("parse {}", static_cast<int>(*spec.parse)),
         [&]() -> Step& { return Add(MakeParse(*step, *spec.parse), {step}); });
  }
  if (!spec.find.empty() || spec.at) {
    std::string what = fmt::format("at {}", spec.at.value_or(0));
    for (const FieldTest& test : spec.find) what += fmt::format(" {:?} {}", test.name, test.patterns);
    then(what, [&]() -> Step& {
      Step& element = Add(MakeElement(Tree(*step), spec.find, spec.at.value_or(0)), {step});
      for (const FieldTest& test : spec.find)
        element.lineage.tested.merge(Inside(step->lineage.from, test.name));
      return element;
    });
  }
  if (spec.get) {
    then("get " + *spec.get, [&]() -> Step& {
      Step& field = Add(MakeGet(Tree(*step), *spec.get), {step});
      if (verbatim) field.lineage.from = Inside(step->lineage.from, *spec.get);
      return field;
    });
  }
  return *step;
}

const Step& Compiler::Tree(const Step& in) {
  if (IsTree(in)) return in;  // NOLINT(bugprone-return-const-ref-from-parameter): the program owns it
  return Shared(&in, "tree", [&]() -> Step& { return Add(MakeTree(in), {&in}); });
}

const Step& Compiler::Reshape(const Step& origin, const ValueSpec& spec) {
  const Step* step = &origin;
  const auto change = [&](std::function<Value(Value, Arena&)> function, ValueType type = ValueType::kString) {
    step = &Add(MakeTextChange(*step, std::move(function)), {step}, type);
  };
  if (spec.pair) {
    const Step& pairs = Shared(step, "pairs", [&]() -> Step& { return Add(MakePairs(*step), {step}); });
    step = &Add(MakePair(pairs, *spec.pair), {step});
  }
  if (!spec.absent.empty()) {
    const bool verbatim = verbatim_.contains(step);
    step = &Shared(step, fmt::format("absent {}", spec.absent),
                   [&]() -> Step& { return Add(MakeAbsent(*step, spec.absent), {step}, step->type); });
    if (verbatim) verbatim_.insert(step);
  }
  if (spec.part) step = &Cut(*step, spec);
  for (const auto& [marker, last] : {std::pair(spec.after, false), std::pair(spec.after_last, true)}) {
    if (!marker) continue;
    change([text = *marker, from_end = last](Value value, Arena&) {
      const std::size_t at = from_end ? value.text().rfind(text) : value.text().find(text);
      return at == kNone ? Value() : Value::Of(value.text().substr(at + text.size()), 0);
    });
  }
  if (spec.before) {
    change([text = *spec.before](Value value, Arena&) {
      const std::size_t at = value.text().find(text);
      return at == kNone ? Value() : Value::Of(value.text().substr(0, at), 0);
    });
  }
  if (spec.match) {
    step = &Shared(step, "match " + *spec.match, [&]() -> const Step& {
      const Regex regex = AtLine(source_, spec.line, [&] { return Regex(*spec.match); });
      change([regex](Value value, Arena&) { return Matched(regex, value); });
      return *step;
    });
  }
  using Choices = std::map<std::string, Value (*)(Value, Arena&)>;
  const auto choose = [&](const std::optional<std::string>& name, const Choices& choices) {
    if (!name) return;
    if (!choices.contains(*name)) {
      source_.Refuse(spec.line, "unknown step '" + *name + "'",
                     fmt::format("use {}", fmt::join(std::views::keys(choices), " or ")));
    }
    change(choices.at(*name));
  };
  choose(spec.decode, {{"percent", DecodePercent},
                       {"percent_twice", DecodePercentTwice},
                       {"form", DecodeForm},
                       {"backslash", DecodeBackslash}});
  choose(spec.letter_case, {{"lower", LowerCase}, {"upper", UpperCase}});
  if (spec.scale) {
    change([factor = *spec.scale](Value value, Arena& arena) { return Scale(value, factor, arena); },
           ValueType::kLong);
  }
  return *step;
}

const Step& Compiler::Cut(const Step& in, const ValueSpec& spec) {
  std::vector<std::string> known;
  for (const Cutter& cutter : Cutters()) {
    for (std::size_t piece = 0; piece < cutter.piece_names.size() && !cutter.piece_names[piece].empty();
         ++piece) {
      known.push_back(fmt::format("{}.{}", cutter.name, cutter.piece_names[piece]));
      if (known.back() != spec.part) continue;
      const Step& cut = Shared(&in, fmt::format("cut {}", cutter.name), [&]() -> Step& {
        const Slot first = program_.fields().AddDerived();
        for (std::size_t more = 1; more < cutter.piece_names.size(); ++more) program_.fields().AddDerived();
        return Add(MakeCut(in, cutter, first), {&in});
      });
      return Add(MakePiece(cut, piece), {&cut}, ValueType::kString);
    }
  }
  source_.Refuse(spec.line, "unknown part", fmt::format("the parts are {}", fmt::join(known, ", ")));
}

const Step& Compiler::Lookup(const Step& in, const ValueSpec& spec, std::optional<ValueType> type) {
  if (spec.lookup.empty()) {
    const Steps choices = {&Converted(in, type, spec),
                           &Constant(spec.fallback.value_or(""), type, spec.line)};
    return Add(MakeFirst(choices), choices, type);
  }
  std::vector<std::string> patterns;
  std::vector<Value> results = {spec.fallback ? ConstantValue(*spec.fallback, type, spec.line) : Value()};
  for (const auto& [pattern, text] : spec.lookup) {
    patterns.push_back(pattern);
    results.push_back(ConstantValue(text, type, spec.line));
  }
  return Add(MakeLookup(in, patterns, std::move(results)), {&in}, type);
}

const Step& Compiler::Converted(const Step& in, std::optional<ValueType> type, const ValueSpec& spec) {
  if (!type || in.type == type)
    return in;  // NOLINT(bugprone-return-const-ref-from-parameter): the program owns it
  if (type == ValueType::kTimestamp) return Time(in, spec);
  if (type == ValueType::kIp && HashesFields(source_)) return AddressOrHash(in);
  // OCSF's times stand beside `ts`, so both share one parse.
  const Step& from = type == ValueType::kEpochMs ? Converted(in, ValueType::kTimestamp, spec) : in;
  return Shared(&from, fmt::format("as {}", static_cast<int>(*type)),
                [&]() -> Step& { return Add(MakeConversion(from, *type), {&from}, type); });
}

const Step& Compiler::Time(const Step& in, const ValueSpec& spec) {
  const TimeSpec& time = spec.time;
  const std::string what =
      fmt::format("time {} {} {}", time.formats, time.year.value_or(0), time.zone.value_or(""));
  return Shared(&in, what, [&]() -> Step& {
    auto step = AtLine(source_, spec.line, [&] { return std::make_unique<TimeStep>(in, time, *started_); });
    time_steps_.push_back(step.get());
    return Add(std::move(step), {&in}, ValueType::kTimestamp);
  });
}

/// A hashed address stays in its column, where it still joins and groups.
const Step& Compiler::AddressOrHash(const Step& in) {
  return Shared(&in, "address or hash", [&]() -> Step& {
    const auto only_hash = [](Value value, Arena&) {
      return FieldHasher::LooksHashed(value.text()) ? value : Value();
    };
    const Steps choices = {&Add(MakeConversion(in, ValueType::kIp), {&in}),
                           &Add(MakeTextChange(in, only_hash), {&in})};
    return Add(MakeFirst(choices), choices, ValueType::kIp);
  });
}

const Step& Compiler::Guarded(const Step& in, const ValueSpec& spec) {
  const Step& allowed = spec.when.empty() ? in : Guard(in, Test(spec.when, spec.line), false);
  return spec.unless.empty() ? allowed : Guard(allowed, Test(spec.unless, spec.line), true);
}

const Step& Compiler::Test(const std::vector<FieldTest>& tests, int line) {
  const Step* all = nullptr;
  for (const FieldTest& test : tests) {
    const Step& in = Named(test.name, line);
    const Step& matched = Shared(&in, fmt::format("in {}", test.patterns), [&]() -> Step& {
      std::vector<Value> results(test.patterns.size() + 1, Value::Of(std::int64_t{1}, 0));
      results[0] = Value();
      return Add(MakeLookup(in, test.patterns, std::move(results)), {&in});
    });
    all = all == nullptr ? &matched : &Guard(*all, matched, false);
  }
  return *all;
}

const Step& Compiler::Guard(const Step& in, const Step& test, bool inverse) {
  return Shared(&in, fmt::format("guard {} {}", fmt::ptr(&test), inverse), [&]() -> Step& {
    Step& guard = Add(MakeGuard(in, test, inverse), {&in}, in.type);
    guard.lineage.AddTested(test.lineage);
    if (verbatim_.contains(&in)) verbatim_.insert(&guard);
    return guard;
  });
}

const Step& Compiler::Named(const std::string& name, int line, bool whole) {
  if (!name.starts_with('$')) {
    const Slot slot = program_.fields().Add(name);
    if (whole) program_.fields().MarkWhole(slot);
    return Shared(nullptr, fmt::format("field {}", slot), [&]() -> Step& {
      Step& field = Add(MakeField(slot), {});
      field.lineage.from = {name};
      verbatim_.insert(&field);
      return field;
    });
  }
  if (const auto [known, added] = named_.emplace(name, nullptr); !added) {
    if (known->second == nullptr) source_.Refuse(line, "'" + name + "' depends on itself");
    return *known->second;
  }
  const std::string_view bare = std::string_view(name).substr(1);
  if (const ValueSpec* field = FindNamed(fields_, bare))
    return *(named_[name] = &Compile(*field, std::nullopt));
  const ValueSpec* column = FindNamed(columns_, bare);
  if (column == nullptr) {
    std::vector<std::string> known;
    for (const std::vector<NamedValue>* values : {&fields_, &columns_}) {
      for (const NamedValue& value : *values) known.push_back("$" + value.name);
    }
    source_.Refuse(line, "'" + name + "' names no entry of fields or columns",
                   DidYouMean(name, known, "a field of the record is named without $"));
  }
  return *(named_[name] = &Compile(*column, ValueType::kString));
}

const Step& Compiler::Constant(const std::string& text, std::optional<ValueType> type, int line) {
  return Add(MakeConstant(ConstantValue(text, type, line)), {}, type);
}

Value Compiler::ConstantValue(const std::string& text, std::optional<ValueType> type, int line) {
  const Value constant = Value::Of(program_.constants().Copy(text), 0);
  Value converted;
  Convert(&constant, 1, type.value_or(ValueType::kString), program_.constants(), &converted);
  if (converted.null()) source_.Refuse(line, "'" + text + "' is not of this value's type");
  return converted;
}

Step& Compiler::Add(StepPtr step, const Steps& inputs, std::optional<ValueType> type) {
  step->type = type;
  for (const Step* input : inputs) step->lineage.Add(input->lineage);
  return program_.Add(std::move(step));
}

template <typename Make>
const Step& Compiler::Shared(const Step* in, const std::string& what, const Make& make) {
  const Step*& step = shared_[{in, what}];
  if (step == nullptr) step = &make();
  return *step;
}

}  // namespace tarn::ingest
