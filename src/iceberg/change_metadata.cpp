#include "iceberg/change_metadata.h"

#include <algorithm>

#include "base/time.h"
#include "iceberg/metadata_file.h"
#include "iceberg/stored_file.h"

namespace tarn::iceberg {

TableVersion ChangeMetadata::Prepare(const TableVersion& base) {
  attempt_files_.clear();
  expired_files_.clear();
  TableMetadata table = base.metadata;
  table.last_updated_ms = std::max(Now() / kMicrosPerMilli, table.last_updated_ms + 1);
  if (!change_(table)) return base;
  // Before the write, so that a property that will not parse leaves no file.
  static_cast<void>(ExpiredMetadataFiles(base, {{}, table}));
  TableVersion next = WriteTableVersion(store_, std::move(table), &base);
  attempt_files_ = {next.metadata_location};
  expired_files_ = ExpiredMetadataFiles(base, next);
  return next;
}

void ChangeMetadata::Settle(CommitOutcome outcome) noexcept {
  RemoveUnused(store_, outcome == CommitOutcome::kCommitted ? expired_files_ : attempt_files_);
}

}  // namespace tarn::iceberg
