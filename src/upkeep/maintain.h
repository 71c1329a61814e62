#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "catalog/warehouse.h"
#include "upkeep/reports.h"

namespace tarn::engine {
class Database;
}

namespace tarn::upkeep {

struct Workshop {
  /// Called only if files are to be rewritten.
  std::function<engine::Database&()> database;
  std::filesystem::path scratch_folder;
};

/// Does what is due for each of these managed tables. A failure is reported as a task, and the other tables
/// still get their turn. The caller holds no lease.
MaintenanceReport Maintain(const catalog::Warehouse& warehouse,
                           const std::vector<catalog::TableRecord>& tables, const Workshop& workshop,
                           const MaintenanceRequest& request);

}  // namespace tarn::upkeep
