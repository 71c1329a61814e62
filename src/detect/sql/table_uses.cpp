#include "detect/sql/table_uses.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "query/commands/context.h"

namespace tarn::detect {
namespace {

void SwapNotes(policy::AuditEvent& a, policy::AuditEvent& b) {
  std::swap(a.tables, b.tables);
  std::swap(a.snapshots, b.snapshots);
  std::swap(a.columns, b.columns);
}

/// What `work` alone adds to the statement's record, which still gets it.
policy::AuditEvent NotesOf(policy::Activity& activity, const std::function<void()>& work) {
  policy::AuditEvent noted;
  SwapNotes(activity.event(), noted);
  const auto restore = [&] {
    SwapNotes(activity.event(), noted);
    for (std::size_t i = 0; i < noted.tables.size(); ++i)
      activity.NoteTable(noted.tables[i], noted.snapshots[i]);
    for (const std::string& column : noted.columns) {
      const std::size_t dot = column.rfind('.');
      activity.NoteColumn(column.substr(0, dot), column.substr(dot + 1));
    }
  };
  try {
    work();
  } catch (...) {
    restore();
    throw;
  }
  restore();
  return noted;
}

void AddLeaves(const iceberg::Field& field, std::set<int>& ids) {
  if (!field.type.nested()) ids.insert(field.id);
  for (const iceberg::Field& member : field.type.fields) AddLeaves(member, ids);
}

/// False if one of the table's columns is not in its present schema.
bool AddColumns(const std::vector<std::string>& columns, const iceberg::Schema& schema, TableUse& use) {
  for (const std::string& column : columns) {
    if (!column.starts_with(use.name + ".")) continue;
    const iceberg::Field* field = schema.FindByPath(std::string_view(column).substr(use.name.size() + 1));
    if (field == nullptr) return false;
    AddLeaves(*field, use.field_ids);
  }
  return true;
}

}  // namespace

std::vector<TableUse> UsesOf(query::StatementContext& context, const std::function<void()>& work) {
  const policy::AuditEvent noted = NotesOf(context.guard().activity(), work);
  std::vector<TableUse> uses;
  for (const std::string& name : noted.tables) {
    const std::size_t dot = name.find('.');
    const auto record = context.warehouse().catalog().FindTable({name.substr(0, dot), name.substr(dot + 1)});
    // The views in `ocsf` have no record, and their members are noted too.
    if (!record || std::ranges::count(uses, name, &TableUse::name) > 0) continue;
    TableUse& use = uses.emplace_back(TableUse{.name = name, .uuid = record->uuid});
    const auto version = context.warehouse().Load(record->name);
    use.whole = !version || !AddColumns(noted.columns, version->metadata.schema(), use);
  }
  return uses;
}

}  // namespace tarn::detect
