#pragma once

#include <cstdint>

#include "iceberg/table_metadata.h"

namespace tarn::iceberg {

enum class CommitOutcome : std::uint8_t { kCommitted, kLost };

/// A change to one table that can be applied again after a lost race.
class TableUpdate {
 public:
  virtual ~TableUpdate() = default;

  /// Durably writes whatever `base` plus this change needs, and returns the new version, not yet published.
  /// Throws kCommitConflict if the change cannot be applied to `base`.
  virtual TableVersion Prepare(const TableVersion& base) = 0;

  /// Removes the files that the outcome of the last Prepare() left unused. Never throws.
  /// Not called when the outcome is unknown.
  virtual void Settle(CommitOutcome outcome) noexcept = 0;
};

}  // namespace tarn::iceberg
