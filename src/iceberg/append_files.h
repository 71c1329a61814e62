#pragma once

#include "iceberg/change_files.h"

namespace tarn::iceberg {

/// Adds data files to a table in one snapshot. It conflicts with nothing but the table's replacement.
class AppendFiles final : public ChangeFiles {
 public:
  AppendFiles(storage::ObjectStore& store, const TableMetadata& table)
      : ChangeFiles(store, table, Operation::kAppend) {}
};

}  // namespace tarn::iceberg
