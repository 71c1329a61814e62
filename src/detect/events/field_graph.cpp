#include "detect/events/field_graph.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "ingest/decode/field_tree.h"
#include "ingest/mapping/text_steps.h"

namespace tarn::detect {
namespace {

using ingest::NamedValue;
using ingest::SameFieldName;
using ingest::ValueSpec;
using ingest::ValueType;
using From = ValueSpec::Origin;
using Kind = ValueNode::Kind;

// What each adds to a holder's rank.
constexpr int kConditionRank = 1;
constexpr int kRespeltRank = 100;
constexpr int kReassembledRank = 1000;
constexpr int kChoiceRank = 10'000;
constexpr int kDoubtfulRank = 10'000'000;

bool IsInside(std::string_view inner, std::string_view outer) {
  return inner.size() > outer.size() && inner[outer.size()] == '.' &&
         SameFieldName(outer, inner.substr(0, outer.size()));
}

/// The field that a member of a list's element copies, if any.
std::string CopiedField(const ValueSpec& spec) {
  if (!StepChain::MayHold(spec) || spec.part) return "";
  if (spec.origin == From::kFirst) return CopiedField(spec.first[0]);
  return spec.origin == From::kFrom && !spec.text.starts_with('$') ? spec.text : "";
}

std::string MemberPath(const std::string& list, const std::string& member) {
  return member.empty() ? list : fmt::format("{}.element.{}", list, member);
}

ValueSpec OnlyReach(const ValueSpec& spec) {
  return {.line = spec.line, .parse = spec.parse, .find = spec.find, .at = spec.at, .get = spec.get};
}

void MarkAbsent(const ValueNode& node, const std::vector<std::string>& markers) {
  if (node.kind == Kind::kField) node.origin->markers.insert(markers.begin(), markers.end());
  if (!node.may_hold || node.origin != nullptr) return;
  for (const ValueNode* input : node.inputs) MarkAbsent(*input, markers);
}

/// The fields, and the other values, that can stand in one place with no condition to tell them apart.
void GatherChoices(const ValueNode& node, std::vector<Origin*>& fields, std::set<std::string>& constants) {
  if (node.kind == Kind::kField) {
    if (node.origin->certain == nullptr && node.origin->expected.empty() && node.origin->around.empty())
      fields.push_back(node.origin);
  } else if (node.kind == Kind::kConstant) {
    constants.insert(fmt::format("the default '{}'", node.text));
  } else if (node.kind == Kind::kFirst) {
    for (const ValueNode* choice : node.inputs) {
      if (choice->when.empty()) GatherChoices(*choice, fields, constants);
    }
  } else if (!node.may_hold || node.inputs.empty() || (node.steps != nullptr && node.steps->SeldomHolds())) {
    if (!fields.empty()) constants.insert("what its column is otherwise made from");
  } else if (node.kind != Kind::kJoin && node.kind != Kind::kPiece) {
    GatherChoices(*node.inputs[0], fields, constants);
    if (node.steps != nullptr && node.steps->steps().fallback)
      constants.insert(fmt::format("the default '{}'", *node.steps->steps().fallback));
  }
}

}  // namespace

FieldGraph::FieldGraph(const ingest::SourceDefinition& source, const SigmaSection& section,
                       TableColumns& columns, const std::map<std::string, std::set<std::string>>& former)
    : source_(source), section_(section), columns_(columns), unmapped_(columns.Find("unmapped")) {
  for (const NamedValue& column : source.columns) AddColumn(column);
  for (const NamedValue& field : source.fields) Named("$" + field.name, field.value.line);
  for (const auto& [path, fields] : former) {
    for (const std::string& field : fields) AddFormer(path, field);
  }
  Finish();
  AddExpectations(section);
  for (const Holder* holder : ranked_) {
    std::vector<Origin*> fields;
    std::set<std::string> constants;
    GatherChoices(*holder->value, fields, constants);
    for (Origin* field : fields) {
      field->doubles.insert(constants.begin(), constants.end());
      for (const Origin* other : fields) {
        if (std::ranges::count(section.Spellings(field->name), other->name) == 0)
          field->doubles.insert(other->name);
      }
    }
  }
  // A time has lost its spelling, and an element is in its array.
  std::erase_if(ranked_,
                [](const Holder* holder) { return holder->rank >= kDoubtfulRank && !holder->verbatim; });
}

bool FieldGraph::Names(const std::string& field) const {
  return std::ranges::any_of(
      origins_, [&](const Origin& origin) { return origin.named && SameFieldName(origin.name, field); });
}

Origin& FieldGraph::Field(const std::string& name) {
  Origin*& known = fields_[name];
  if (known != nullptr) return *known;
  // In a nested format, a definition's two spellings of a name are two fields.
  if (finished_ || !source_.format.nested()) {
    const auto alike = std::ranges::find_if(
        origins_, [&](const Origin& origin) { return origin.named && SameFieldName(origin.name, name); });
    if (alike != origins_.end()) return *(known = &*alike);
  }
  known = &origins_.emplace_back(Origin{.name = name, .named = !finished_});
  if (finished_) Link(*known);
  return *known;
}

ValueNode& FieldGraph::ValueOf(const ValueSpec& value, FieldMeanings beside) {
  beside_ = std::move(beside);
  return Build(value, std::nullopt);
}

void FieldGraph::AddColumn(const NamedValue& column) {
  const ValueSpec& spec = column.value;
  if (spec.origin == From::kEach) return AddEach(column.name, spec);
  if (spec.origin == From::kItems) return AddItems(column.name, spec);
  if (spec.origin == From::kList) return;
  if (!spec.split)
    return Hold({.value = &Build(spec, ValueType::kString), .column = columns_.Find(column.name)});
  ValueSpec whole = spec;
  whole.type.reset();
  Hold({.kind = Holder::Kind::kSplit,
        .value = &Build(whole, std::nullopt),
        .column = columns_.Find(column.name),
        .text = *spec.split,
        .rank = kReassembledRank});
}

void FieldGraph::AddEach(const std::string& path, const ValueSpec& each) {
  Holder holder{.kind = Holder::Kind::kValues,
                .value = &Guarded(Stepped(Named(each.text, each.line), OnlyReach(each)), each),
                .column = columns_.Find(path),
                .rank = kReassembledRank};
  if (each.split) return;
  for (const NamedValue& member : each.columns) {
    const std::string field = CopiedField(member.value);
    const TableColumns::Found column = columns_.Find(MemberPath(path, member.name));
    if (field == ".") {
      holder.column = column;
      holder.members.clear();
      return Hold(std::move(holder));
    }
    if (!field.empty() && column.cell != kNoCell) holder.members.push_back({field, column.cell});
  }
  if (!each.columns.empty()) {
    holder.kind = Holder::Kind::kObjects;
    holder.column.cell = holder.members.empty() ? kNoCell : holder.members[0].cell;
  }
  Hold(std::move(holder));
}

void FieldGraph::AddItems(const std::string& path, const ValueSpec& list) {
  std::vector<std::vector<Holder::Member>> marks;
  for (const std::vector<NamedValue>& item : list.structs) {
    marks.emplace_back();
    for (const auto& [name, member] : item) {
      const CellId cell = columns_.Find(MemberPath(path, name)).cell;
      if (member.origin == From::kValue && member.when.empty() && member.unless.empty() && cell != kNoCell)
        marks.back().push_back({member.text, cell});
    }
  }
  for (std::size_t place = 0; place < list.structs.size(); ++place) {
    const std::vector<NamedValue>& item = list.structs[place];
    for (std::size_t index = 0; index < item.size(); ++index) {
      const ValueType type = list.structs[0][index].value.type.value_or(ValueType::kString);
      Hold({.kind = Holder::Kind::kItem,
            .value = &Guarded(Build(item[index].value, type), list),
            .column = columns_.Find(MemberPath(path, item[index].name)),
            .marks = marks,
            .place = place,
            .rank = kRespeltRank,
            .certain = false});
    }
  }
}

/// Rows that an earlier definition wrote still have the field there.
void FieldGraph::AddFormer(const std::string& path, const std::string& field) {
  const bool accounted_for = std::ranges::any_of(origins_, [&](const Origin& origin) {
    return origin.named && origin.doubles.empty() &&
           (SameFieldName(origin.name, field) || IsInside(field, origin.name) ||
            (!source_.format.lift.empty() && origin.name.ends_with("." + field)));
  });
  const TableColumns::Found column = columns_.Find(path);
  if (accounted_for || column.cell == kNoCell) return;
  ValueNode& value = Named(field, 0);
  const auto present = std::ranges::find(source_.columns, path, &NamedValue::name);
  if (present != source_.columns.end()) {
    const std::string doubt = fmt::format("what else the column {} has been made from", path);
    value.origin->doubles.insert(doubt);
    for (Origin& origin : origins_) {
      const auto is_here = [&](const Holder* holder) { return holder->column.cell == column.cell; };
      if (std::ranges::any_of(origin.holders, is_here)) origin.doubles.insert(doubt);
    }
  }
  Hold({.value = &value, .column = column, .rank = kDoubtfulRank, .certain = false});
}

void FieldGraph::AddExpectations(const SigmaSection& section) {
  for (const FoundIn& entry : section.found_in) {
    try {
      ValueNode& expected = ValueOf(entry.events);
      for (const std::string& field : entry.fields) {
        for (const std::string& name : section.Spellings(field)) Field(name).expected.push_back(&expected);
      }
    } catch (const Error& error) {
      mistakes_.emplace_back(error.what());
    }
  }
}

void FieldGraph::Hold(Holder holder) {
  if (finished_ || (holder.column.cell == kNoCell && !holder.column.gone && holder.join == nullptr)) return;
  Holder& added = holders_.emplace_back(std::move(holder));
  const bool list = added.kind == Holder::Kind::kValues || added.kind == Holder::Kind::kObjects;
  Register(*added.value, added, list);
}

/// Tells the origins of `node` that the holder may have them.
void FieldGraph::Register(ValueNode& node, Holder& holder, bool json) {
  if (node.origin != nullptr) {
    if (std::ranges::count(node.origin->holders, &holder) == 0) node.origin->holders.push_back(&holder);
    node.origin->holds_json = node.origin->holds_json || json;

    return;
  }
  if (node.kind == Kind::kFirst || node.kind == Kind::kGuard) {
    holder.certain = false;
    holder.rank += node.kind == Kind::kFirst ? kChoiceRank : kConditionRank;
  }
  if (!node.may_hold) return;
  if (node.kind == Kind::kSteps) {
    const ValueSpec& steps = node.steps->steps();
    const bool time = steps.type == ValueType::kTimestamp || steps.type == ValueType::kEpochMs;
    json = json || steps.type == ValueType::kJson;
    holder.rank = steps.at || time ? std::max(holder.rank, kDoubtfulRank) : holder.rank + kRespeltRank;
    if (!steps.absent.empty()) MarkAbsent(*node.inputs[0], steps.absent);
    if (steps.fallback || steps.at) holder.certain = false;
  }
  for (ValueNode* input : node.inputs) Register(*input, holder, json);
}

bool FieldGraph::IsVerbatim(const ValueNode& node) {
  switch (node.kind) {
    case Kind::kField:
      return !node.origin->name.starts_with('_');
    case Kind::kColumn: {
      const auto column = std::ranges::find_if(holders_, [&](const Holder& holder) {
        return holder.kind == Holder::Kind::kColumn && holder.column.cell == node.cell;
      });
      return column != holders_.end() && IsVerbatim(*column->value);
    }
    case Kind::kSteps: {
      const ValueSpec& steps = node.steps->steps();
      const ValueType type = steps.type.value_or(ValueType::kString);
      if (steps.reaches() || steps.pair || steps.part || steps.decode || steps.letter_case || steps.scale ||
          !steps.lookup.empty() || steps.fallback || (type != ValueType::kString && type != ValueType::kIp))
        return false;
      [[fallthrough]];
    }
    case Kind::kFirst:
    case Kind::kText:
    case Kind::kGuard:
      return std::ranges::all_of(node.inputs, [&](const ValueNode* input) { return IsVerbatim(*input); });
    default:
      return false;
  }
}

void FieldGraph::Finish() {
  finished_ = true;
  std::set<Holder*> used;
  for (Origin& origin : origins_) {
    std::ranges::stable_sort(origin.holders, {}, &Holder::rank);
    const auto best = std::ranges::find_if(origin.holders, [](const Holder* holder) {
      return holder->certain && holder->kind == Holder::Kind::kColumn && holder->column.always;
    });
    // A column of text also takes what one of another type leaves, but not an object or array.
    if (best != origin.holders.end() && (*best)->rank < kRespeltRank && !origin.holds_json) {
      origin.holders = {*best};
      origin.certain = origin.holders[0];
    } else if (best != origin.holders.end() && origin.holders.size() == 1) {
      origin.certain = *best;
    }
    used.insert(origin.holders.begin(), origin.holders.end());
  }
  for (Holder& holder : holders_) {
    if (!used.contains(&holder)) continue;
    holder.verbatim = holder.kind == Holder::Kind::kColumn && IsVerbatim(*holder.value);
    ranked_.push_back(&holder);
  }
  std::ranges::stable_sort(ranked_, {}, &Holder::rank);
  for (Origin& origin : origins_) Link(origin);
}

void FieldGraph::Link(Origin& origin) {
  if (origin.name.empty()) return;
  for (Origin& other : origins_) {
    if (&other == &origin || !other.named) continue;
    if (SameFieldName(other.name, origin.name)) origin.has_twin = true;
    if (other.holders.empty()) continue;
    // A text that has JSON in it can be reached into, but not by the mapping's own names.
    if (IsInside(origin.name, other.name) && (other.holds_json || !origin.named))
      origin.around.push_back(&other);
    if (IsInside(other.name, origin.name) && source_.format.nested()) origin.inside.push_back(&other);
  }
}

// These follow ingest's Compiler.

ValueNode& FieldGraph::Build(const ValueSpec& spec, Type inherited) {
  const Type type = spec.type ? spec.type : inherited;
  ValueNode* node = &Start(spec, spec.reshaped() ? std::nullopt : type);
  ValueSpec steps = spec;
  steps.type = type;
  if (spec.part) {
    node = &Piece(*node, spec);
    steps.parse.reset();
    steps.find.clear();
    steps.at.reset();
    steps.get.reset();
    steps.pair.reset();
    steps.absent.clear();
    steps.part.reset();
  }
  if (spec.origin != From::kFirst || spec.reshaped()) node = &Stepped(*node, std::move(steps));
  return Guarded(*node, spec);
}

ValueNode& FieldGraph::Start(const ValueSpec& spec, Type type) {
  if (spec.origin == From::kFrom) return Named(spec.text, spec.line);
  if (spec.origin == From::kValue) return Add({.kind = Kind::kConstant, .text = spec.text});
  if (spec.origin == From::kSql) return Add({});
  std::vector<ValueNode*> inputs;
  for (ValueSpec choice : spec.first) {
    const Type own = choice.type ? choice.type : type;
    if (own == ValueType::kTimestamp || own == ValueType::kEpochMs) {
      if (choice.time.formats.empty()) choice.time.formats = spec.time.formats;
      if (!choice.time.zone) choice.time.zone = spec.time.zone;
      if (!choice.time.year) choice.time.year = spec.time.year;
    }
    ValueNode& node = Build(choice, type);
    inputs.push_back(own == type ? &node
                                 : &Stepped(node, {.line = spec.line, .type = type, .time = spec.time}));
  }
  if (spec.origin == From::kFirst) return Add({.kind = Kind::kFirst, .inputs = inputs});
  for (const std::string& name : spec.items) inputs.push_back(&Named(name, spec.line));
  if (spec.origin == From::kSum)
    return Add({.kind = Kind::kSum, .inputs = inputs, .factors = spec.factors, .may_hold = false});
  ValueNode& join =
      Add({.kind = Kind::kJoin, .inputs = inputs, .origin = &origins_.emplace_back(), .text = spec.text});
  for (std::size_t place = 0; place < inputs.size(); ++place) {
    Hold({.kind = Holder::Kind::kJoined,
          .value = inputs[place],
          .join = &join,
          .place = place,
          .rank = kReassembledRank});
  }
  return join;
}

ValueNode& FieldGraph::Named(const std::string& name, int line) {
  if (const auto known = named_.find(name); known != named_.end()) return *known->second;
  if (!name.starts_with('$')) return *(named_[name] = &Add({.kind = Kind::kField, .origin = &Field(name)}));
  const std::string bare = name.substr(1);
  const auto field = std::ranges::find(source_.fields, bare, &NamedValue::name);
  if (field != source_.fields.end()) {
    ValueNode& value = Build(field->value, std::nullopt);
    return *(named_[name] = &value);
  }
  const TableColumns::Found column = columns_.Find(bare);
  if (column.cell == kNoCell && std::ranges::count(source_.columns, bare, &NamedValue::name) == 0) {
    auto meaning = beside_.extract(bare);
    if (meaning.empty()) section_.lines.Refuse(line, "'" + name + "' names no entry of fields or columns");
    ValueNode& value = Build(meaning.mapped().value, std::nullopt);
    beside_.insert(std::move(meaning));
    return value;
  }
  const Kind kind = column.cell == kNoCell ? Kind::kUnknown : Kind::kColumn;
  return *(named_[name] = &Add({.kind = kind, .cell = column.cell, .text = bare}));
}

ValueNode& FieldGraph::Stepped(ValueNode& in, ValueSpec steps) {
  steps.split.reset();
  if (!steps.reshaped() && !steps.type) return in;
  if (!steps.reshaped() && steps.type == ValueType::kString)
    return Add({.kind = Kind::kText, .inputs = {&in}});
  const bool may_hold = StepChain::MayHold(steps);
  auto chain = std::make_unique<StepChain>(std::move(steps), finished_ ? section_.lines : source_);
  if (finished_) chain->Compile();
  return Add({.kind = Kind::kSteps, .inputs = {&in}, .steps = std::move(chain), .may_hold = may_hold});
}

ValueNode& FieldGraph::Piece(ValueNode& in, const ValueSpec& spec) {
  ValueSpec before = OnlyReach(spec);
  before.pair = spec.pair;
  before.absent = spec.absent;
  ValueNode& whole = Stepped(in, before);
  ValueNode& piece = Stepped(whole, {.line = spec.line, .part = spec.part});
  if (finished_ || !StepChain::MayHold(before)) {
    piece.may_hold = false;
    return piece;
  }
  const std::string kind = spec.part->substr(0, spec.part->find('.'));
  const ingest::Cutter::Pieces& names =
      std::ranges::find(ingest::Cutters(), kind, &ingest::Cutter::name)->piece_names;
  Holder*& cut = cuts_[{&in, fmt::format("{} {} {}", kind, spec.absent, spec.at.value_or(0))}];
  if (cut == nullptr) {
    cut = &holders_.emplace_back(Holder{.kind = Holder::Kind::kCut,
                                        .value = &whole,
                                        .text = kind,
                                        .pieces = std::vector<Origin*>(names.size()),
                                        .rank = kReassembledRank});
    Register(whole, *cut, false);
  }
  const auto place = std::ranges::find(names, spec.part->substr(kind.size() + 1)) - names.begin();
  Origin*& origin = cut->pieces[static_cast<std::size_t>(place)];
  if (origin == nullptr) origin = &origins_.emplace_back();
  piece.kind = Kind::kPiece;
  piece.origin = origin;
  return piece;
}

ValueNode& FieldGraph::Guarded(ValueNode& in, const ValueSpec& spec) {
  if (spec.when.empty() && spec.unless.empty()) return in;
  const auto compile = [&](const std::vector<ingest::FieldTest>& tests) {
    std::vector<PatternTest> compiled;
    for (const auto& [name, patterns] : tests) {
      compiled.push_back({&Named(name, spec.line)});
      if (patterns != std::vector<std::string>{"*"})
        compiled.back().patterns = std::make_shared<ingest::PatternTable>(patterns);
    }
    return compiled;
  };
  return Add(
      {.kind = Kind::kGuard, .inputs = {&in}, .when = compile(spec.when), .unless = compile(spec.unless)});
}

}  // namespace tarn::detect
