#include "detect/live/table_list.h"

#include <algorithm>

#include "base/text.h"

namespace tarn::detect {
namespace {

void AddDatabase(catalog::Catalog& catalog, const std::string& database, TableList& list) {
  for (const catalog::TableRecord& record : catalog.ListTables(database)) {
    if (record.kind == catalog::TableKind::kIceberg)
      list.tables[record.uuid] = {ToLower(record.name.database), record.name.table, record.metadata_location};
  }
}

}  // namespace

TableList TableList::Read(catalog::Catalog& catalog) {
  TableList list;
  for (const std::string& database : catalog.ListDatabases()) AddDatabase(catalog, database, list);
  return list;
}

TableList TableList::Reread(catalog::Catalog& catalog, const std::set<std::string>& databases) const {
  TableList list = *this;
  std::erase_if(list.tables, [&](const auto& entry) { return databases.contains(entry.second.database); });
  for (const std::string& database : databases) AddDatabase(catalog, database, list);
  return list.NamesTheSame(*this) ? list : Read(catalog);
}

bool TableList::NamesTheSame(const TableList& other) const {
  return std::ranges::equal(tables, other.tables, [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.database == b.second.database && a.second.table == b.second.table;
  });
}

std::string TableList::LocationOf(const std::string& uuid) const {
  const auto found = tables.find(uuid);
  return found == tables.end() ? "" : found->second.metadata_location;
}

}  // namespace tarn::detect
