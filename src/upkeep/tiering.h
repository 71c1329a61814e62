#pragma once

#include <cstdint>

#include "base/cancel.h"
#include "base/time.h"
#include "catalog/warehouse.h"

namespace tarn::upkeep {

struct TieringReport {
  std::int64_t files_moved = 0;
  std::int64_t bytes_moved = 0;
};

/// Moves the data files of a table's old partitions to a colder storage class, if its properties ask for it.
TieringReport MoveToColdStorage(const catalog::Warehouse& warehouse, const catalog::TableName& table,
                                Micros now, const CancelToken* cancel);

}  // namespace tarn::upkeep
