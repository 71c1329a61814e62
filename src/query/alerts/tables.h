#pragma once

#include <string>

#include "catalog/warehouse.h"

namespace tarn::query {

inline catalog::TableName AlertsTable() { return {"system", "alerts"}; }
inline catalog::TableName AlertEventsTable() { return {"system", "alert_events"}; }
inline catalog::TableName AlertRulesTable() { return {"system", "alert_rules"}; }
inline catalog::TableName AlertSuppressionsTable() { return {"system", "alert_suppressions"}; }

/// Whether it is one of the four, in any letter case.
bool IsAlertTable(const catalog::TableName& name);

/// Those that are missing. Once system.alerts exists, all do. Returns its UUID.
std::string CreateAlertTables(const catalog::Warehouse& warehouse);

}  // namespace tarn::query
