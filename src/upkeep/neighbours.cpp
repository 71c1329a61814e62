#include "upkeep/neighbours.h"

#include <algorithm>
#include <iterator>

namespace tarn::upkeep {

std::vector<catalog::TableRecord> AllTables(catalog::Catalog& catalog) {
  std::vector<catalog::TableRecord> tables;
  for (const std::string& database : catalog.ListDatabases())
    std::ranges::move(catalog.ListTables(database), std::back_inserter(tables));
  return tables;
}

std::vector<std::string> FindNeighbours(const catalog::Warehouse& warehouse, NormalForms& forms,
                                        const std::string& uuid, const std::string& folder,
                                        Reachable& reachable) {
  std::vector<std::string> theirs;
  const auto same_store = [&](const std::string& location) {
    return storage::IsRemote(location) == storage::IsRemote(folder);
  };
  const auto claim = [&](const std::string& location) {
    if (location.empty() || !same_store(location)) return;
    std::string normal = forms.Of(location);
    if (catalog::Holds(folder, normal) || catalog::Holds(normal, folder)) theirs.push_back(std::move(normal));
  };
  for (const catalog::TableRecord& record : AllTables(warehouse.catalog())) {
    if (record.uuid == uuid || record.kind == catalog::TableKind::kFederated) continue;
    try {
      claim(record.location);
      if (record.kind != catalog::TableKind::kIceberg || record.base_folder.empty()) continue;
      if (!same_store(record.location) && !same_store(record.metadata_location)) continue;
      const std::optional<iceberg::TableVersion> version = warehouse.Load(record.name);
      if (!version) continue;
      reachable.AddWhatRemains(*version);
    } catch (const Error& error) {
      if (IsLoss(error)) continue;
      throw Error(error.code(),
                  "cannot tell which files belong to " + record.name.ToString() + ": " + error.what(),
                  Hint{error.hint()});
    }
  }
  return theirs;
}

}  // namespace tarn::upkeep
