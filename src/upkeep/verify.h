#pragma once

#include "catalog/warehouse.h"
#include "upkeep/reports.h"

namespace tarn::upkeep {

/// Checks an Iceberg table, with every snapshot that it keeps, and the ledger's account of it. Adds to
/// `report`. Changes nothing, and is safe beside writers and VACUUM. `integrity` was found before this call.
void VerifyTable(const catalog::Warehouse& warehouse, const catalog::TableRecord& record,
                 const catalog::Integrity& integrity, const VerificationRequest& request,
                 VerificationReport& report);

}  // namespace tarn::upkeep
