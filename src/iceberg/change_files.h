#pragma once

#include <cstdint>
#include <memory>

#include "iceberg/predicate.h"
#include "iceberg/scan.h"
#include "iceberg/table_update.h"
#include "storage/object_store.h"

namespace tarn::iceberg {

/// What a snapshot does to a table's rows, as its summary names it.
enum class Operation : std::uint8_t { kAppend, kReplace, kOverwrite, kDelete };

/// Which rows, added by others since the table was read, make a change conflict.
enum class Phantoms : std::uint8_t { kIgnored, kUnlessAppended, kAll };

/// Adds and removes data and delete files in one snapshot. Thread-safe. Memory does not grow with the number
/// of files added: they go into manifests, 32 MiB of entries at a time, which every attempt to commit reuses.
///
/// Prepare() throws kCommitConflict unless each file given to Remove() or Keep() is still in the table, with
/// the same delete files. With nothing to change, it returns `base` itself.
///
/// Destroyed before any Prepare(), or after a lost one, it removes its manifests and the added files too.
class ChangeFiles : public TableUpdate {
 public:
  /// `table` is the version that was read.
  ChangeFiles(storage::ObjectStore& store, const TableMetadata& table, Operation operation);
  ~ChangeFiles() override;
  ChangeFiles(const ChangeFiles&) = delete;
  ChangeFiles& operator=(const ChangeFiles&) = delete;

  /// A data or delete file, which must be durable.
  void Add(const DataFile& file);
  /// Takes a data file out of the table, with the delete files that name only it.
  void Remove(const ScanTask& task);
  /// Says that an added delete file deletes rows of this data file, and all that the delete files that name
  /// only it did. Those are taken out.
  void Keep(const ScanTask& task);
  /// Also conflicts with rollbacks, and with such new files as may match `filter`.
  void Forbid(Phantoms phantoms, Predicate filter);
  /// Also takes out every delete file that no longer applies to any data file.
  void DropIdleDeletes();
  /// Also sets a table property, and conflicts if that has changed since; or see snapshot_properties.h.
  void SetProperty(const std::string& key, const std::string& value);

  /// No file is added or removed.
  bool empty() const;

  TableVersion Prepare(const TableVersion& base) override;
  void Settle(CommitOutcome outcome) noexcept override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarn::iceberg
