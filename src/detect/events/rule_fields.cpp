#include "detect/events/rule_fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "detect/events/cells_read.h"
#include "detect/events/json_tree.h"
#include "iceberg/columns.h"
#include "ingest/decode/json_text.h"
#include "ingest/definition/spelling.h"
#include "ingest/mapping/scrubber.h"

namespace tarn::detect {
namespace {

using ingest::FieldRule;
using ingest::ValueSpec;

std::set<std::string> KeysOf(const std::map<std::string, ingest::Lineage>& lineages) {
  const auto keys = std::views::keys(lineages);
  return {keys.begin(), keys.end()};
}

/// By field id, the source fields that tarn.lineage says that a column has been made from.
std::map<int, std::set<std::string>> LineageOf(const iceberg::TableMetadata& table) {
  std::map<int, std::set<std::string>> lineage;
  JsonTree tree;
  const JsonTree::NodeId root = tree.Add(tree.arena().Copy(table.Property("tarn.lineage", "{}")));
  for (int id = 1; id <= table.last_column_id; ++id) {
    std::vector<JsonTree::NodeId> found;
    std::vector<std::string_view> fields;
    tree.Find(root, fmt::format("{}.from", id), JsonTree::Spelling::kExact, found);
    for (const JsonTree::NodeId list : found) tree.AddTexts(list, fields);
    for (const std::string_view field : fields) {
      if (field != "*" && !field.starts_with('$')) lineage[id].emplace(field);
    }
  }
  return lineage;
}

/// By each scalar column, those that its definition no longer gives it.
std::map<std::string, std::set<std::string>> FormerFields(const iceberg::TableMetadata& table,
                                                          const KnownSource& source) {
  std::map<std::string, std::set<std::string>> former;
  for (auto& [id, fields] : LineageOf(table)) {
    if (table.schema().FindScalar(id) == nullptr) continue;
    const std::string path = ColumnName(table.schema(), id);
    if (const auto present = source.lineages.find(path); present != source.lineages.end())
      std::erase_if(fields, [&](const std::string& field) { return present->second.from.contains(field); });
    former[path] = std::move(fields);
  }
  return former;
}

/// The record's fields that columns are made from.
std::vector<std::string> FieldsRead(const KnownSource& source) {
  std::set<std::string> fields;
  for (const auto& [path, lineage] : source.lineages) fields.insert(lineage.from.begin(), lineage.from.end());
  return {fields.begin(), fields.end()};
}

bool AnyIsIn(const std::vector<std::string>& paths, const std::string& top) {
  return std::ranges::any_of(paths, [&](const std::string& path) {
    return EqualsIgnoreCase(std::string_view(path).substr(0, path.find('.')), top);
  });
}

bool IsPlainName(const ValueSpec& value) {
  return !value.reshaped() && !value.type && value.when.empty() && value.unless.empty();
}

std::string Unreadable(const std::string& name) { return fmt::format("it has no column with {}", name); }

std::string_view DoneBy(const FieldRule& rule) {
  constexpr std::array kDone = {"drops", "hashes", "redacts"};
  return rule.match ? "redacts part of" : kDone.at(static_cast<std::size_t>(rule.action));
}

/// Counts the columns behind a field that can be read, and those that cannot.
void CountColumns(const Origin& origin, int& readable, int& gone) {
  for (const Holder* holder : origin.holders) {
    readable += holder->column.cell != kNoCell ? 1 : 0;
    gone += holder->column.gone ? 1 : 0;
    if (holder->join != nullptr) CountColumns(*holder->join->origin, readable, gone);
    for (const Origin* piece : holder->pieces) {
      if (piece != nullptr) CountColumns(*piece, readable, gone);
    }
  }
  for (const Origin* outer : origin.around) CountColumns(*outer, readable, gone);
}

/// The cells that a value's own text may be in.
void GatherPlaces(const ValueNode& value, std::vector<RuleField::Place>& places) {
  if (value.kind == ValueNode::Kind::kField) places.push_back({.field = value.origin});
  if (value.kind == ValueNode::Kind::kColumn) places.push_back({.cell = value.cell});
  for (const ValueNode* input : value.inputs) GatherPlaces(*input, places);
}

}  // namespace

RuleFields::RuleFields(SourcePtr source, const iceberg::TableMetadata& table, policy::Sight sight)
    : source_(std::move(source)),
      columns_(table.schema(), table.schemas, std::move(sight), KeysOf(source_->lineages)),
      graph_(source_->definition, source_->section, columns_, FormerFields(table, *source_)),
      reader_(graph_),
      read_(FieldsRead(*source_)) {
  for (auto& [id, fields] : LineageOf(table)) {
    if (table.schema().FindById(id) == nullptr) dropped_.merge(fields);
  }
}

const RuleField& RuleFields::Find(const std::string& name, Dialect dialect, const Served* served) {
  const FieldMeanings& beside = served != nullptr && MeaningOf(name, served->fields) != nullptr
                                    ? served->fields
                                    : source_->section.fields;
  const Meaning* meaning = dialect == Dialect::kOcsf ? nullptr : MeaningOf(name, beside);
  const bool keywords = name == sigma::kKeywords;
  const bool lacked = served != nullptr && served->lacks.contains(name);
  const bool closed = served != nullptr && served->lacks.contains("*");
  std::string key = fmt::format("{}{:d}{:d} {}", static_cast<int>(dialect), lacked, closed, name);
  if (meaning != nullptr && !lacked) key = fmt::to_string(fmt::ptr(meaning));
  const auto [known, added] = found_.try_emplace(keywords ? name : key);
  RuleField& field = known->second;
  if (!added || lacked) return field;
  try {
    if (keywords) {
      AddKeywords(field);
    } else if (meaning != nullptr) {
      field.any = meaning->any;
      AddMeaning(meaning->value, beside, field);
    } else {
      AddName(name, dialect, closed, field);
    }
  } catch (const Error& mistake) {
    field.places.clear();
    field.obstacle = mistake.what();
  }
  if (!field.somewhere && !keywords && !field.places.empty() && field.obstacle.empty())
    field.obstacle = Unreadable(name);
  CellsRead read(graph_, field.cells);
  if (keywords) read.AddSearched();
  for (const RuleField::Place& place : field.places) {
    if (place.field != nullptr) read.Add(*place.field);
    if (place.value != nullptr) read.Add(*place.value);
    read.Add(place.cell);
  }
  if (std::ranges::any_of(field.cells, [&](CellId cell) { return columns_[cell].masked; }))
    field.limits.insert(fmt::format("a mask may change what you see of {}", keywords ? "keywords" : name));
  return field;
}

/// Another spelling counts too, unless it is that of a field which the definition reads.
const Meaning* RuleFields::MeaningOf(const std::string& name, const FieldMeanings& meanings) const {
  if (meanings.contains(name)) return &meanings.at(name);
  const auto alike =
      std::ranges::find_if(meanings, [&](const auto& entry) { return EqualsIgnoreCase(entry.first, name); });
  return alike == meanings.end() || graph_.Names(name) ? nullptr : &alike->second;
}

/// Plain names are kept apart, since a path through an array has several values.
void RuleFields::AddMeaning(const ValueSpec& meaning, const FieldMeanings& beside, RuleField& field) {
  if (IsPlainName(meaning) && meaning.origin == ValueSpec::Origin::kFirst) {
    for (const ValueSpec& choice : meaning.first) AddMeaning(choice, beside, field);
    return;
  }
  if (IsPlainName(meaning) && meaning.origin == ValueSpec::Origin::kFrom) {
    if (!meaning.text.starts_with('$')) return AddSourceField(meaning.text, field);
    const std::string bare = meaning.text.substr(1);
    const bool computed = std::ranges::count(source_->definition.fields, bare, &ingest::NamedValue::name) > 0;
    // A base may name a column that only some of its heirs have.
    if (!computed && (AddColumn(bare, field) || !beside.contains(bare))) return;
  }
  ValueNode& value = graph_.ValueOf(meaning, beside);
  CheckValue(value, field);
  field.places.push_back({.value = &value});
}

void RuleFields::AddName(const std::string& name, Dialect dialect, bool closed, RuleField& field) {
  if (name.starts_with('$')) return AddMeaning({.text = name}, {}, field);
  const auto add_own = [&] {
    for (const std::string& spelling : source_->section.Spellings(name)) AddSourceField(spelling, field);
    for (const std::string& lifted : source_->definition.format.lift) {
      if (name.starts_with(lifted + ".") && lifted != "unmapped" && !graph_.Names(name))
        AddSourceField(name.substr(lifted.size() + 1), field);
    }
  };
  if (dialect != Dialect::kOcsf && graph_.Names(name)) return add_own();
  // A vendor's `status` or `Message` is never OCSF's.
  const std::string top = name.substr(0, name.find('.'));
  const bool column =
      (top == ToLower(top) || columns_.schema().FindByPath(top) != nullptr) &&
      (dialect != Dialect::kVendor || name == "ts" || name.find_first_of("._") != std::string::npos);
  if (column && AddColumn(name, field)) {
    if (dialect != Dialect::kVendor || graph_.unmapped().cell == kNoCell || name.starts_with("unmapped."))
      return;
    Origin& own = graph_.Field(name);
    field.places.insert(field.places.begin(), {.field = &own});
  } else if (dialect != Dialect::kOcsf && !closed) {
    add_own();
    const auto spaced = std::ranges::find_if(
        read_, [&](const std::string& other) { return UnspacedLength(other, name) == name.size(); });
    spaced != read_.end() ? AddSourceField(*spaced, field) : CheckSpelling(name, column, field);
  }
}

/// A record may have any field, so a name that looks wrong can only be noted.
void RuleFields::CheckSpelling(const std::string& name, bool may_be_column, RuleField& field) const {
  // Shorter names, and numbered ones, are often one letter apart.
  constexpr std::size_t kShortestMisspelt = 7;
  std::vector<std::string> columns;
  if (may_be_column) std::ranges::copy(std::views::keys(source_->lineages), std::back_inserter(columns));
  std::optional<std::string> meant;
  if (columns_.all_shown() && name.size() >= kShortestMisspelt &&
      !(name.back() >= '0' && name.back() <= '9')) {
    meant = ingest::NearestName(name, read_, 1);
    if (!meant) meant = ingest::NearestName(name, columns, 1);
  }
  const std::string top = name.substr(0, name.find('.'));
  if (meant) {
    field.limits.insert(fmt::format("its source knows no {} (did you mean {}?)", name, *meant));
  } else if (top != name && AnyIsIn(columns, top) && !AnyIsIn(read_, top)) {
    field.limits.insert(fmt::format("its source makes no column {}", name));
  }
}

void RuleFields::AddSourceField(const std::string& name, RuleField& field) {
  Origin& origin = graph_.Field(name);
  CheckOrigin(origin, field);
  field.places.push_back({.field = &origin});
}

/// False if there never was such a column.
bool RuleFields::AddColumn(const std::string& path, RuleField& field) {
  for (std::size_t end = path.size(); end != std::string::npos && end > 0; end = path.rfind('.', end - 1)) {
    const std::string column = path.substr(0, end);
    const TableColumns::Found found = columns_.Find(column);
    const bool whole = end == path.size();
    if (found.cell != kNoCell && !whole && !columns_[found.cell].opens) return false;
    if (found.cell != kNoCell) {
      CheckColumn(column, field);
      field.places.push_back({.cell = found.cell, .path = whole ? "" : path.substr(end + 1)});
      return true;
    }
    // Of a column that only the table has, not even its absence may show.
    if (found.gone && source_->lineages.contains(column)) {
      field.obstacle = Unreadable(path);
      return true;
    }
  }
  return false;
}

void RuleFields::AddKeywords(RuleField& field) {
  field.keywords = true;
  field.any = true;
  if (!source_->definition.columns.empty()) return;
  for (int id = 1, last = columns_.schema().HighestFieldId(); id <= last; ++id) {
    const iceberg::Field* leaf = columns_.schema().FindById(id);
    if (leaf == nullptr || leaf->type.nested() || leaf->name == "unmapped") continue;
    const CellId cell = columns_.Find(ColumnName(columns_.schema(), id)).cell;
    if (cell != kNoCell) field.places.push_back({.cell = cell});
  }
}

const FieldRule* RuleFields::ProtectionOf(const std::string& field) const {
  const ingest::SourceDefinition& definition = source_->definition;
  if (definition.keep == nullptr) return nullptr;
  const FieldRule* found = nullptr;
  for (const FieldRule& rule : definition.keep->rules) {
    const bool lifted = std::ranges::any_of(definition.format.lift, [&](const std::string& object) {
      return ingest::Covers(rule.field, fmt::format("{}.{}", object, field));
    });
    if ((lifted || ingest::Covers(rule.field, field)) && (found == nullptr || found->match)) found = &rule;
  }
  return found;
}

void RuleFields::CheckOrigin(const Origin& origin, RuleField& field) const {
  if (const FieldRule* rule = ProtectionOf(origin.name)) {
    const std::string done = fmt::format("its source {} {}", DoneBy(*rule), origin.name);
    if (!rule->match) {
      field.obstacle = done;
      return;
    }
    field.limits.insert(done);
  }
  int readable = 0;
  int gone = 0;
  CountColumns(origin, readable, gone);
  if (readable == 0 && gone > 0) {
    field.obstacle = Unreadable(origin.name);
  } else if (columns_.all_shown() && (gone > 0 || graph_.unmapped().gone || dropped_.contains(origin.name))) {
    field.limits.insert(fmt::format("older events may have lost {} with a dropped column", origin.name));
  }
  field.somewhere = field.somewhere || readable > 0 || graph_.unmapped().cell != kNoCell;
  field.markers.insert(origin.markers.begin(), origin.markers.end());
  if (const auto& absent = source_->definition.format.absent) field.markers.insert(*absent);
  if (!origin.doubles.empty()) {
    field.limits.insert(
        fmt::format("its rows do not tell {} from {}", origin.name, fmt::join(origin.doubles, " or ")));
  }
}

void RuleFields::CheckColumn(const std::string& path, RuleField& field) const {
  field.somewhere = true;
  const auto lineage = source_->lineages.find(path);
  if (lineage == source_->lineages.end()) return;
  const std::set<std::string>& from = lineage->second.from;
  for (const std::string& name : from) {
    const FieldRule* rule = ProtectionOf(name);
    if (rule == nullptr) continue;
    const std::string done =
        fmt::format("its source {} {}, which {} is made from", DoneBy(*rule), name, path);
    if (!rule->match && std::ranges::all_of(from, [&](const auto& other) { return ProtectionOf(other); })) {
      field.obstacle = done;
    } else {
      field.limits.insert(done);
    }
  }
}

void RuleFields::CheckValue(const ValueNode& value, RuleField& field) const {
  if (value.kind == ValueNode::Kind::kField) CheckOrigin(*value.origin, field);
  if (value.kind == ValueNode::Kind::kColumn) CheckColumn(value.text, field);
  if (value.kind == ValueNode::Kind::kConstant) field.somewhere = true;
  if (value.kind == ValueNode::Kind::kUnknown)
    field.obstacle = Unreadable(value.text.empty() ? "what its source's SQL makes" : value.text);
  for (const ValueNode* input : value.inputs) CheckValue(*input, field);
}

bool RuleFields::Read(const RuleField& field, RecordReader::Texts& texts) {
  if (field.keywords) reader_.AddEverything(texts);
  bool any = field.keywords;
  for (const RuleField::Place& place : field.places) {
    const bool exists = place.field != nullptr   ? reader_.AddField(*place.field, texts)
                        : place.value != nullptr ? reader_.AddValue(*place.value, texts)
                                                 : reader_.AddColumn(place.cell, place.path, texts);
    any = any || exists;
    if (any && !field.any) break;
  }
  return any;
}

std::string RuleFields::SqlOf(const RuleField& field, std::string_view text) {
  std::vector<RuleField::Place> places;
  for (const RuleField::Place& place : field.places)
    place.value == nullptr ? places.push_back(place) : GatherPlaces(*place.value, places);
  for (const RuleField::Place& place : places) {
    if (std::string sql = SqlOf(place, text); !sql.empty()) return sql;
  }
  return "";
}

std::string RuleFields::SqlOf(const RuleField::Place& place, std::string_view text) {
  RecordReader::Texts texts;
  if (place.field == nullptr) {
    const bool same = place.path.empty() && reader_.AddColumn(place.cell, "", texts) && texts.size() == 1 &&
                      texts[0] == text;
    return same ? columns_[place.cell].plain_sql : "";
  }
  if (!reader_.AddField(*place.field, texts) || texts.size() != 1 || texts[0] != text) return "";
  // A number with a fraction may be respelt, and a key that needs escapes is not worth them.
  const RecordReader::Texts keys = reader_.KeysOf(*place.field);
  const auto odd = [](std::string_view key) { return key.find_first_of("\"'\\*") != std::string_view::npos; };
  if (!keys.empty() && std::ranges::none_of(keys, odd) &&
      !(ingest::IsJsonNumber(text) && text.find_first_of(".eE") != std::string_view::npos)) {
    return fmt::format("({} ->> '$.\"{}\"')", columns_[graph_.unmapped().cell].plain_sql,
                       fmt::join(keys, "\".\""));
  }
  for (const Holder* holder : place.field->holders) {
    if (holder->kind != Holder::Kind::kColumn || holder->column.cell == kNoCell) continue;
    if (std::string sql = SqlOf({.cell = holder->column.cell}, text); !sql.empty()) return sql;
  }
  return "";
}

}  // namespace tarn::detect
