#pragma once

#include <cstdint>
#include <string>

#include "base/cancel.h"
#include "base/time.h"
#include "catalog/warehouse.h"

namespace tarn::upkeep {

struct TieringReport {
  std::int64_t files_moved = 0;
  std::int64_t bytes_moved = 0;
  std::string storage_class;  ///< Empty if the table's properties ask for nothing.
  std::string note;           ///< For the user: why what they ask for was not done, or not all of it.
};

/// Throws kUsage unless the `tarn.cold.*` properties among all of a table's are known, valid and complete.
void CheckColdStorageProperties(const iceberg::Properties& properties);

/// Moves the data files of a table's old partitions to a colder storage class, if its properties ask for it.
/// Commits nothing, and is safe beside readers, writers and VACUUM. Leaves foreign tables alone.
TieringReport MoveToColdStorage(const catalog::Warehouse& warehouse, const catalog::TableName& table,
                                Micros now, const CancelToken* cancel);

/// What MoveToColdStorage() would report. Changes nothing.
TieringReport PlanColdStorage(const catalog::Warehouse& warehouse, const catalog::TableName& table,
                              Micros now, const CancelToken* cancel);

}  // namespace tarn::upkeep
