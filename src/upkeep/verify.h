#pragma once

#include "catalog/warehouse.h"
#include "upkeep/reports.h"

namespace tarn::engine {
class Database;
}

namespace tarn::upkeep {

/// Checks an Iceberg table, with every snapshot that it keeps, and the ledger's account of it. Adds to
/// `report`. Changes nothing, and is safe beside writers and VACUUM. `integrity` was found before this call.
/// A quick check needs no `database`.
void VerifyTable(const catalog::Warehouse& warehouse, engine::Database* database,
                 const catalog::TableRecord& record, const catalog::Integrity& integrity,
                 const VerificationRequest& request, VerificationReport& report);

}  // namespace tarn::upkeep
