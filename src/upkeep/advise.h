#pragma once

#include <vector>

#include "catalog/warehouse.h"
#include "upkeep/reports.h"

namespace tarn::upkeep {

/// What makes a managed table slow or large, from its metadata alone. Each statement ends its own finding.
std::vector<Advice> Advise(const catalog::Warehouse& warehouse, const catalog::TableName& name);

}  // namespace tarn::upkeep
