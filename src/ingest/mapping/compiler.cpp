#include "ingest/mapping/compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "ingest/mapping/conversions.h"

namespace tarn::ingest {
namespace {

using iceberg::TypeId;
using Source = ValueSpec::Origin;

constexpr std::size_t kNone = std::string_view::npos;

TypeId StoredType(ValueType type) {
  switch (type) {
    case ValueType::kInt:
    case ValueType::kPort:
      return TypeId::kInt;
    case ValueType::kLong:
    case ValueType::kEpochMs:
      return TypeId::kLong;
    case ValueType::kDouble:
      return TypeId::kDouble;
    case ValueType::kBoolean:
      return TypeId::kBoolean;
    case ValueType::kTimestamp:
      return TypeId::kTimestampTz;
    default:
      return TypeId::kString;
  }
}

bool IsList(const ValueSpec& spec) {
  return spec.origin == Source::kList || spec.origin == Source::kEach || spec.origin == Source::kItems ||
         spec.split;
}

Column Leaf(const Vector& values, std::optional<ValueType> type, const Lineage& lineage) {
  return {.type = StoredType(type.value_or(ValueType::kString)), .values = &values, .lineage = lineage};
}

Column ListOf(Column element, const ListStep& list) {
  element.name = "element";
  return {.type = TypeId::kList, .children = {std::move(element)}, .list = &list};
}

const NamedValue* FindNamed(const std::vector<NamedValue>& values, std::string_view name) {
  const auto found = std::ranges::find(values, name, &NamedValue::name);
  return found == values.end() ? nullptr : &*found;
}

}  // namespace

Compiler::Compiler(const SourceDefinition& source, const std::vector<NamedValue>& fields,
                   const std::vector<NamedValue>& columns, Program& program)
    : source_(source), fields_(fields), columns_(columns), program_(program) {}

void Compiler::AddColumn(const NamedValue& column, Column& root) {
  if (FindNamed(fields_, column.name) != nullptr) {
    source_.Refuse(column.value.line, "'" + column.name + "' is both a field and a column");
  }
  if (IsList(column.value)) return Place(CompileList(column.value), column, root);
  const Step& step = Named("$" + column.name, column.value.line);
  Place(Leaf(step.out, step.type, step.lineage), column, root);
}

void Compiler::CheckFields() {
  for (const NamedValue& field : fields_) Named("$" + field.name, field.value.line);
}

void Compiler::Place(Column column, const NamedValue& named, Column& root) const {
  if (named.name.empty()) {
    root = std::move(column);
    return;
  }
  Column* parent = &root;
  for (std::string_view path = named.name;;) {
    const std::size_t dot = path.find('.');
    const std::string name(path.substr(0, dot));
    const auto found = std::ranges::find(parent->children, name, &Column::name);
    const bool exists = found != parent->children.end();
    if (name.empty() || (exists && (dot == kNone || found->type != TypeId::kStruct))) {
      source_.Refuse(named.value.line,
                     "the column '" + named.name + "' clashes with another or has an empty name");
    }
    if (dot == kNone) {
      column.name = name;
      parent->children.push_back(std::move(column));
      return;
    }
    parent = exists ? &*found : &parent->children.emplace_back(Column{.name = name});
    path.remove_prefix(dot + 1);
  }
}

Column Compiler::CompileList(const ValueSpec& spec) {
  if (spec.origin == Source::kEach) return CompileEach(spec);
  if (spec.origin == Source::kItems) return CompileItems(spec);
  if (spec.origin == Source::kList) {
    if (spec.items.empty()) source_.Refuse(spec.line, "a constant list needs a value");
    std::vector<Steps> items;
    items.reserve(spec.items.size());
    for (const std::string& text : spec.items)
      items.push_back({&Guarded(Constant(text, spec.type, spec.line), spec)});
    const ListStep& list = program_.Add(MakeItems(items));
    return ListOf(Leaf(list.members[0], spec.type, items[0][0]->lineage), list);
  }
  ValueSpec whole = spec;
  whole.type.reset();
  whole.split.reset();
  const Step& in = Compile(whole, std::nullopt);
  const ListStep& list =
      program_.Add(MakeSplit(in, spec.split.value_or(""), spec.type.value_or(ValueType::kString)));
  return ListOf(Leaf(list.members[0], spec.type, in.lineage), list);
}

Column Compiler::CompileEach(const ValueSpec& spec) {
  const Step& in = Guarded(Named(spec.text, spec.line, true), spec);
  auto element = std::make_unique<Program>(true);
  const std::vector<NamedValue> no_fields;
  Compiler inner(source_, no_fields, spec.columns, *element);
  Steps members;
  for (const NamedValue& column : spec.columns)
    members.push_back(&inner.Named("$" + column.name, column.value.line));
  element->Freeze();
  const ListStep& list = program_.Add(MakeEach(in, std::move(element), members));

  Column root;
  for (std::size_t index = 0; index < members.size(); ++index) {
    Lineage lineage{.tested = in.lineage.tested};
    for (const std::string& array : in.lineage.from) {
      for (const std::string& field : members[index]->lineage.from)
        lineage.from.insert(fmt::format("{}.{}", array, field));
      for (const std::string& field : members[index]->lineage.tested)
        lineage.tested.insert(fmt::format("{}.{}", array, field));
    }
    Place(Leaf(list.members[index], members[index]->type, lineage), spec.columns[index], root);
  }
  return ListOf(std::move(root), list);
}

Column Compiler::CompileItems(const ValueSpec& spec) {
  const std::vector<NamedValue>& model = spec.structs.front();
  std::vector<Steps> items;
  std::vector<Lineage> lineages(model.size());
  for (const std::vector<NamedValue>& item : spec.structs) {
    if (model.empty() || !std::ranges::equal(item, model, {}, &NamedValue::name, &NamedValue::name)) {
      source_.Refuse(spec.line, "every item needs the same names in the same order");
    }
    Steps& leaves = items.emplace_back();
    for (std::size_t index = 0; index < item.size(); ++index) {
      const ValueType type = model[index].value.type.value_or(ValueType::kString);
      leaves.push_back(&Guarded(Converted(Compile(item[index].value, type), type), spec));
      lineages[index].Add(leaves.back()->lineage);
    }
  }
  const ListStep& list = program_.Add(MakeItems(items));
  Column root;
  for (std::size_t index = 0; index < model.size(); ++index) {
    Place(Leaf(list.members[index], model[index].value.type, lineages[index]), model[index], root);
  }
  return ListOf(std::move(root), list);
}

const Step& Compiler::Compile(const ValueSpec& spec, std::optional<ValueType> inherited) {
  if (IsList(spec)) source_.Refuse(spec.line, "a list can only be a column, and not inside another list");
  const std::optional<ValueType> type = spec.type ? spec.type : inherited;
  const Step* step = &Reshape(Origin(spec, spec.reshaped() ? std::nullopt : type), spec);
  if (!spec.lookup.empty() || spec.fallback) step = &Lookup(*step, spec, type);
  return Guarded(Converted(*step, type), spec);
}

const Step& Compiler::Origin(const ValueSpec& spec, std::optional<ValueType> type) {
  if (spec.origin == Source::kFrom) return Named(spec.text, spec.line, spec.pair || type == ValueType::kJson);
  if (spec.origin == Source::kValue) return Constant(spec.text, type, spec.line);
  Steps inputs;
  if (spec.origin == Source::kFirst) {
    for (const ValueSpec& choice : spec.first) inputs.push_back(&Converted(Compile(choice, type), type));
    return Add(MakeFirst(inputs), inputs, type);
  }
  if (spec.items.empty()) source_.Refuse(spec.line, "a join or sum needs a name");
  for (const std::string& name : spec.items) inputs.push_back(&Named(name, spec.line));
  if (spec.origin == Source::kSum) return Add(MakeSum(inputs, spec.factors), inputs, ValueType::kLong);
  return Add(MakeJoin(inputs, spec.text, program_.fields().AddDerived()), inputs, ValueType::kString);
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
  if (!spec.absent.empty()) step = &Add(MakeAbsent(*step, spec.absent), {step}, step->type);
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
  using Choices = std::map<std::string, Value (*)(Value, Arena&)>;
  const auto choose = [&](const std::optional<std::string>& name, const Choices& choices) {
    if (!name) return;
    if (!choices.contains(*name)) {
      source_.Refuse(spec.line, "unknown step '" + *name + "'",
                     fmt::format("use {}", fmt::join(std::views::keys(choices), " or ")));
    }
    change(choices.at(*name));
  };
  choose(spec.decode,
         {{"percent", DecodePercent}, {"percent_twice", DecodePercentTwice}, {"backslash", DecodeBackslash}});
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
    const Steps choices = {&Converted(in, type), &Constant(spec.fallback.value_or(""), type, spec.line)};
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

const Step& Compiler::Converted(const Step& in, std::optional<ValueType> type) {
  if (!type || in.type == type)
    return in;  // NOLINT(bugprone-return-const-ref-from-parameter): the program owns it
  // OCSF's times stand beside `ts`, so both share one parse.
  const Step& from = type == ValueType::kEpochMs ? Converted(in, ValueType::kTimestamp) : in;
  return Shared(&from, fmt::format("as {}", static_cast<int>(*type)),
                [&]() -> Step& { return Add(MakeConversion(from, *type), {&from}, type); });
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
  Step& guard = Add(MakeGuard(in, test, inverse), {&in}, in.type);
  guard.lineage.AddTested(test.lineage);
  return guard;
}

const Step& Compiler::Named(const std::string& name, int line, bool whole) {
  if (!name.starts_with('$')) {
    const Slot slot = program_.fields().Add(name);
    if (whole) program_.fields().MarkWhole(slot);
    return Shared(nullptr, fmt::format("field {}", slot), [&]() -> Step& {
      Step& field = Add(MakeField(slot), {});
      field.lineage.from = {name};
      return field;
    });
  }
  if (const auto [known, added] = named_.emplace(name, nullptr); !added) {
    if (known->second == nullptr) source_.Refuse(line, "'" + name + "' depends on itself");
    return *known->second;
  }
  const std::string_view bare = std::string_view(name).substr(1);
  if (const NamedValue* field = FindNamed(fields_, bare))
    return *(named_[name] = &Compile(field->value, std::nullopt));
  const NamedValue* column = FindNamed(columns_, bare);
  if (column == nullptr) source_.Refuse(line, "'" + name + "' names no entry of fields or columns");
  return *(named_[name] = &Compile(column->value, ValueType::kString));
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
const Step& Compiler::Shared(const Step* in, const std::string& what, Make make) {
  const Step*& step = shared_[{in, what}];
  if (step == nullptr) step = &make();
  return *step;
}

}  // namespace tarn::ingest
