#pragma once

#include <string>
#include <vector>

#include "catalog/warehouse.h"
#include "upkeep/reachable.h"

namespace tarn::upkeep {

/// Every table, view and external table of the lake, by database and name.
std::vector<catalog::TableRecord> AllTables(catalog::Catalog& catalog);

/// Finds what other tables have in the `folder` of the table with this UUID. Returns their folders that
/// overlap it, and adds to `reachable` the single files that tables from other writers refer to.
/// The catalog keeps locations apart, but a symbolic link made later, or such a table's metadata, can lead
/// anywhere.
std::vector<std::string> FindNeighbours(const catalog::Warehouse& warehouse, NormalForms& forms,
                                        const std::string& uuid, const std::string& folder,
                                        Reachable& reachable);

}  // namespace tarn::upkeep
