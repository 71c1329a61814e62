#include "ingest/enrich/enrich.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "catalog/external/text.h"
#include "ingest/definition/spelling.h"
#include "ingest/definition/stored_type.h"
#include "ingest/enrich/enrich_steps.h"
#include "ingest/mapping/column.h"
#include "ingest/mapping/conversions.h"

namespace tarn::ingest {
namespace {

using catalog::external::SplitAt;
using iceberg::TypeId;

constexpr const char* kEnrichments = "enrichments";
constexpr auto kNotToFill =
    std::to_array<std::string_view>({"ts", "class_uid", "unmapped", "raw_data", kEnrichments});

bool IsLeaf(const Column& column) { return column.type != TypeId::kStruct && column.type != TypeId::kList; }

Column* FindChild(Column& parent, std::string_view name) {
  const auto found = std::ranges::find_if(
      parent.children, [&](const Column& child) { return EqualsIgnoreCase(child.name, name); });
  return found == parent.children.end() ? nullptr : &*found;
}

/// Null unless the path leads through structs to a single value.
Column* FindLeaf(Column& root, std::string_view path) {
  Column* column = &root;
  for (const std::string_view name : SplitAt(path, '.'))
    column = column != nullptr && column->type == TypeId::kStruct ? FindChild(*column, name) : nullptr;
  return column != nullptr && IsLeaf(*column) ? column : nullptr;
}

/// Adds it if it is missing, which may move other columns. Null if something else is in its way.
Column* PlaceLeaf(Column& root, std::string_view path, TypeId type) {
  Column* column = &root;
  bool added = false;
  for (const std::string_view name : SplitAt(path, '.')) {
    if (column->type != TypeId::kStruct) return nullptr;
    Column* child = FindChild(*column, name);
    added = child == nullptr;
    column = added ? &column->children.emplace_back(Column{.name = std::string(name)}) : child;
  }
  if (added) column->type = type;
  return IsLeaf(*column) ? column : nullptr;
}

void CollectLeaves(Column& column, std::vector<Column*>& leaves) {
  if (column.children.empty()) leaves.push_back(&column);
  for (Column& child : column.children) CollectLeaves(child, leaves);
}

/// Compiles one lookup.
///
/// In the lineage, what it fills is chosen by the matched column's fields rather than made from them: hiding
/// an address hides its city, but hiding the city leaves the address. The file's columns count as fields too.
class LookupCompiler {
 public:
  LookupCompiler(const SourceDefinition& source, const LookupSpec& spec, Program& program, Column& root)
      : source_(source), spec_(spec), program_(program), root_(root) {}

  void Compile() {
    for (const FilledColumn& column : spec_.columns) Check(column);
    const std::vector<std::string> usual = {"src_endpoint.ip", "dst_endpoint.ip"};
    bool matched = false;
    for (const std::string& name : spec_.match.empty() ? usual : spec_.match) {
      if (FindLeaf(root_, name) != nullptr) {
        Match(name);
        matched = true;
      } else if (!spec_.match.empty() && !spec_.lake_wide) {
        RefuseMatch(name);
      }
    }
    if (!matched && !spec_.lake_wide) RefuseMatch(usual.front());
  }

 private:
  [[noreturn]] void RefuseMatch(const std::string& name) const {
    std::vector<std::string> names;
    for (const NamedValue& column : source_.columns) {
      if (FindLeaf(root_, column.name) != nullptr) names.push_back(column.name);
    }
    source_.Refuse(spec_.line,
                   fmt::format("'{}' matches on '{}', which is no column of single values", spec_.name, name),
                   DidYouMean(name, names, "match names a column of the table, not a field of the log"));
  }

  void Check(const FilledColumn& column) const {
    const std::vector<std::string_view> path =
        SplitAt(std::string_view(column.name).substr(column.name.starts_with('.') ? 1 : 0), '.');
    if (std::ranges::count(path, std::string_view()) > 0 ||
        std::ranges::count(kNotToFill, ToLower(path[0])) > 0)
      source_.Refuse(column.line, "a lookup cannot fill a column named '" + column.name + "'",
                     "choose another name");
    if (!column.constant) return;
    const Value constant = Constant(column.text);
    Value converted;
    Convert(&constant, 1, column.type, program_.constants(), &converted);
    if (converted.null()) source_.Refuse(column.line, "'" + column.text + "' is not of this value's type");
  }

  Value Constant(std::string_view text) const {
    return text.empty() ? Value() : Value::Of(program_.constants().Copy(text), 0);
  }

  WatchedFile& OpenFile() const {
    WatchedFile& file = WatchedFile::Of(spec_);
    try {
      file.Get();
    } catch (const Error& error) {
      source_.Refuse(spec_.line, error.what(), error.hint());
    }
    return file;
  }

  void Match(const std::string& name) {
    Column& matched = *FindLeaf(root_, name);
    // Or hiding a column that is made of no field would cover nothing.
    if (matched.lineage.from.empty()) matched.lineage.from.insert("column:" + name);
    const Vector& in = *matched.values;
    Lineage lineage;
    lineage.AddTested(matched.lineage);
    const auto path_of = [&](const FilledColumn& column) {
      return column.name.starts_with('.') ? name.substr(0, name.rfind('.') + 1) + column.name.substr(1)
                                          : column.name;
    };
    const Column* known = spec_.maxmind() ? FindLeaf(root_, path_of(spec_.columns[0])) : nullptr;
    if (known != nullptr) lineage.AddTested(known->lineage);
    const FindStep& find = program_.Add(
        spec_.maxmind() ? MakeMaxMindFind(in, OpenFile(), known == nullptr ? nullptr : known->values)
                        : MakeTableFind(in, OpenFile()));
    // As "enrich:assets[src_endpoint.ip].owner".
    const std::string row = fmt::format("enrich:{}[{}]", spec_.name, name);
    for (std::size_t cell = 0; cell < spec_.columns.size(); ++cell) {
      const FilledColumn& column = spec_.columns[cell];
      Lineage own = lineage;
      own.from = {row + "." +
                  (column.constant || column.text.empty() ? path_of(column) : ToLower(column.text))};
      Fill(path_of(column), column, find, cell, own);
    }
    lineage.tested.insert(row);
    if (spec_.label) Append(name, in, find, lineage, *spec_.label);
  }

  void Fill(const std::string& path, const FilledColumn& filled, const FindStep& find, std::size_t cell,
            const Lineage& lineage) {
    Column* column = PlaceLeaf(root_, path, StoredAs(filled.type).id);
    if (column == nullptr) return Clash(filled.line, path);
    const bool fits = column->type == StoredAs(filled.type).id;
    column->values = &program_
                          .Add(MakeFill(column->values, find, cell,
                                        fits ? std::nullopt : std::optional(TakenBy(column->type))))
                          .out;
    column->lineage.Add(lineage);
  }

  void Append(const std::string& name, const Vector& in, const FindStep& find, const Lineage& lineage,
              const EnrichmentLabel& label) {
    Column* list = FindChild(root_, kEnrichments);
    if (list == nullptr)
      list = &root_.children.emplace_back(
          Column{.name = kEnrichments, .type = TypeId::kList, .children = {{.name = "element"}}});
    const std::vector<std::pair<const char*, AppendedLeaf>> added = {
        {"name", {.constant = Constant(name)}},       {"value", {.by_row = &in}},
        {"type", {.constant = Constant(label.type)}}, {"provider", {.constant = Constant(label.provider)}},
        {"data", {.cell = spec_.columns.size()}},
    };
    if (list->type != TypeId::kList) return Clash(spec_.line, kEnrichments);
    Column element = list->children[0];
    for (const auto& [member, from] : added) {
      const Column* leaf = PlaceLeaf(element, member, TypeId::kString);
      if (leaf == nullptr || leaf->type != TypeId::kString) return Clash(spec_.line, kEnrichments);
    }
    std::vector<Column*> columns;
    CollectLeaves(element, columns);
    std::vector<AppendedLeaf> leaves;
    for (const Column* column : columns) {
      AppendedLeaf& leaf = leaves.emplace_back();
      for (const auto& [member, from] : added) {
        if (column == FindChild(element, member)) leaf = from;
      }
      leaf.earlier = column->values;
    }
    list->list = &program_.Add(MakeAppend(list->list, find, std::move(leaves)));
    for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) {
      columns[leaf]->values = &list->list->members[leaf];
      columns[leaf]->lineage.Add(lineage);
    }
    list->children[0] = std::move(element);
  }

  void Clash(int line, const std::string& path) const {
    if (spec_.lake_wide) return;
    source_.Refuse(
        line,
        fmt::format("'{}' cannot fill '{}', which clashes with a column of the source", spec_.name, path),
        "a lookup fills single values; choose another name for one of them");
  }

  const SourceDefinition& source_;
  const LookupSpec& spec_;
  Program& program_;
  Column& root_;
};

}  // namespace

void Enrich(const SourceDefinition& source, Program& program, Column& root) {
  if (!source.enrich) return;
  for (const LookupSpec& spec : source.enrich->lookups) LookupCompiler(source, spec, program, root).Compile();
}

std::vector<FileNote> LookupWarnings(const SourceDefinition& source) {
  std::vector<FileNote> warnings;
  if (!source.enrich) return warnings;
  std::set<std::pair<std::string, std::string>> said;
  for (const LookupSpec& spec : source.enrich->lookups) {
    for (const std::string& note : WatchedFile::Of(spec).Notes()) {
      if (said.emplace(spec.shown_file, note).second) warnings.push_back({spec.shown_file, note});
    }
  }
  return warnings;
}

void LogLookupWarnings(const SourceDefinition& source) {
  for (const auto& [file, note] : LookupWarnings(source)) LogLookupFault(file, note);
}

}  // namespace tarn::ingest
