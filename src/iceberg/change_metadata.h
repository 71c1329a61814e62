#pragma once

#include <functional>
#include <string>
#include <vector>

#include "iceberg/table_update.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

/// A change that writes only a new metadata file: to the schema, the spec, properties, refs or history.
class ChangeMetadata final : public TableUpdate {
 public:
  /// `change` gets the table's newest metadata on each attempt, with `last_updated_ms` already moved on.
  /// It returns false if there is nothing to do, and may throw.
  ChangeMetadata(storage::ObjectStore& store, std::function<bool(TableMetadata&)> change)
      : store_(store), change_(std::move(change)) {}

  TableVersion Prepare(const TableVersion& base) override;
  void Settle(CommitOutcome outcome) noexcept override;

 private:
  storage::ObjectStore& store_;
  std::function<bool(TableMetadata&)> change_;
  std::vector<std::string> attempt_files_;  ///< Of no use if the attempt loses.
  std::vector<std::string> expired_files_;  ///< Of no use if it wins.
};

}  // namespace tarn::iceberg
