// The part of Compiler that gives columns their shape: leaves, structs and lists.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "ingest/decode/json_text.h"
#include "ingest/definition/stored_type.h"
#include "ingest/mapping/compiler.h"
#include "ingest/mapping/object_steps.h"

namespace tarn::ingest {
namespace {

using iceberg::TypeId;
using Source = ValueSpec::Origin;

constexpr std::size_t kNone = std::string_view::npos;
/// In `each`, the name of an element that is a single value.
constexpr const char* kElement = ".";

Column Leaf(const Vector& values, std::optional<ValueType> type, const Lineage& lineage) {
  return {.type = StoredAs(type.value_or(ValueType::kString)).id, .values = &values, .lineage = lineage};
}

Column ListOf(Column element, const ListStep& list) {
  element.name = "element";
  return {.type = TypeId::kList, .children = {std::move(element)}, .list = &list};
}

bool NamesElement(const ValueSpec& spec) {
  return (spec.origin == Source::kFrom && spec.text == kElement) ||
         std::ranges::count(spec.items, kElement) > 0 || std::ranges::any_of(spec.first, NamesElement);
}

/// The steps of a bare `each` that are for its elements.
ValueSpec ForElements(ValueSpec spec) {
  spec.origin = Source::kFrom;
  spec.text = kElement;
  spec.parse.reset();
  spec.find.clear();
  spec.at.reset();
  spec.get.reset();
  spec.when.clear();
  spec.unless.clear();
  spec.split.reset();
  return spec;
}

/// Gives a JSON array of the pieces that are not blank, which holds nothing.
StepPtr MakePieces(const Step& in, std::string separator) {
  return MakeTextChange(in, [separator = std::move(separator)](Value value, Arena& arena) {
    constexpr std::string_view kBlanks = " \t\r\n";
    std::string json;
    for (const auto each : std::views::split(value.text(), std::string_view(separator))) {
      std::string_view piece(each.begin(), each.end());
      piece.remove_prefix(std::min(piece.find_first_not_of(kBlanks), piece.size()));
      if (piece.empty()) continue;
      AppendJsonString(piece.substr(0, piece.find_last_not_of(kBlanks) + 1),
                       json += json.empty() ? '[' : ',');
    }
    return json.empty() ? Value() : Value::Of(arena.Copy(json += ']'), 0, Kind::kJson);
  });
}

}  // namespace

void Compiler::AddColumn(const NamedValue& column, Column& root) {
  if (std::ranges::count(fields_, column.name, &NamedValue::name) > 0) {
    source_.Refuse(column.value.line, "'" + column.name + "' is both a field and a column");
  }
  if (column.value.list()) return Place(CompileList(column.value), column, root);
  const Step& step = Named("$" + column.name, column.value.line);
  Place(Leaf(step.out, step.type, step.lineage), column, root);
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
    const auto found = std::ranges::find_if(
        parent->children, [&](const Column& other) { return EqualsIgnoreCase(other.name, name); });
    const bool exists = found != parent->children.end();
    if (exists && found->name != name) {
      source_.Refuse(named.value.line,
                     fmt::format("'{}' and '{}' differ only in letter case", name, found->name),
                     "SQL cannot tell them apart; spell them alike, or rename one");
    }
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
    std::vector<Item> items;
    items.reserve(spec.items.size());
    for (const std::string& text : spec.items)
      items.push_back({.leaves = {&Guarded(Constant(text, spec.type, spec.line), spec)}});
    const ListStep& list = program_.Add(MakeItems(items));
    return ListOf(Leaf(list.members[0], spec.type, items[0].leaves[0]->lineage), list);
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
  const Step& array = Reach(Named(spec.text, spec.line, !spec.reaches()), spec);
  const Step& in = Guarded(array, spec);
  if (spec.split) return CompileEachValue(Add(MakePieces(in, *spec.split), {&in}), spec);
  if (spec.columns.empty() ||
      std::ranges::any_of(spec.columns, [](const NamedValue& column) { return NamesElement(column.value); }))
    return CompileEachValue(in, spec);
  auto element = std::make_unique<Program>(true);
  const std::vector<NamedValue> no_fields;
  Compiler inner(source_, no_fields, spec.columns, *element);
  inner.started_ = started_;
  Steps members;
  for (const NamedValue& column : spec.columns)
    members.push_back(&inner.Named("$" + column.name, column.value.line));
  element->Freeze();
  const ListStep& list = program_.Add(MakeEach(in, std::move(element), members));

  Column root;
  for (std::size_t index = 0; index < members.size(); ++index) {
    Lineage lineage{.tested = in.lineage.tested};
    if (!verbatim_.contains(&in)) lineage.from = in.lineage.from;
    for (const std::string& outer : in.lineage.from) {
      for (const std::string& field : members[index]->lineage.from)
        lineage.from.insert(fmt::format("{}.{}", outer, field));
      for (const std::string& field : members[index]->lineage.tested)
        lineage.tested.insert(fmt::format("{}.{}", outer, field));
    }
    Place(Leaf(list.members[index], members[index]->type, lineage), spec.columns[index], root);
  }
  return ListOf(std::move(root), list);
}

Column Compiler::CompileEachValue(const Step& array, const ValueSpec& spec) {
  const std::vector<NamedValue> columns =
      spec.columns.empty() ? std::vector<NamedValue>{{"", ForElements(spec)}} : spec.columns;
  auto element = std::make_unique<Program>(false);
  const Slot item = element->fields().Add(kElement);
  const std::vector<NamedValue> no_fields;
  Compiler inner(source_, no_fields, columns, *element);
  inner.started_ = started_;
  Steps members;
  for (const NamedValue& column : columns)
    members.push_back(&inner.Named("$" + column.name, column.value.line));
  if (element->fields()[0].children.size() > 1) {
    source_.Refuse(spec.line, "'.' makes this a list of single values, which have no fields",
                   "write {from: ., get: NAME} for a field of the element");
  }
  element->Freeze();
  const Step& tree = Tree(array);
  const ListStep& list = program_.Add(MakeEachValue(tree, std::move(element), item, members));
  Column root;
  for (std::size_t index = 0; index < members.size(); ++index)
    Place(Leaf(list.members[index], members[index]->type, array.lineage), columns[index], root);
  return ListOf(std::move(root), list);
}

Column Compiler::CompileItems(const ValueSpec& spec) {
  const std::vector<NamedValue>& model = spec.structs.front();
  std::vector<Item> items;
  std::vector<Lineage> lineages(model.size());
  for (const std::vector<NamedValue>& item : spec.structs) {
    if (model.empty() || !std::ranges::equal(item, model, {}, &NamedValue::name, &NamedValue::name)) {
      source_.Refuse(spec.line, "every item needs the same names in the same order");
    }
    auto& [leaves, required] = items.emplace_back();
    for (std::size_t index = 0; index < item.size(); ++index) {
      const ValueType type = model[index].value.type.value_or(ValueType::kString);
      leaves.push_back(&Guarded(Converted(Compile(item[index].value, type), type, item[index].value), spec));
      if (!item[index].value.optional) required.push_back(leaves.back());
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

}  // namespace tarn::ingest
