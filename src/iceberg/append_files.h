#pragma once

#include <memory>

#include "iceberg/data_file.h"
#include "iceberg/table_update.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

/// Adds data files to a table in one snapshot. Memory does not grow with the number of files: they go
/// into manifests, 32 MiB of entries at a time, which every attempt to commit reuses.
///
/// Destroyed before any Prepare(), or after a lost one, it removes its manifests and the data files too.
class AppendFiles final : public TableUpdate {
 public:
  AppendFiles(storage::ObjectStore& store, const TableMetadata& table);
  ~AppendFiles() override;

  /// `file` must be durable. Thread-safe.
  void Add(const DataFile& file);
  bool empty() const;

  /// With no files, returns `base` itself.
  TableVersion Prepare(const TableVersion& base) override;
  void Settle(CommitOutcome outcome) noexcept override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarn::iceberg
