#pragma once

#include <cstddef>
#include <memory>

#include "base/limits.h"
#include "iceberg/table_metadata.h"
#include "iceberg/text_watcher.h"
#include "storage/object_store.h"

namespace tarn::index {

/// Indexes a table's new data files as they are written. Thread-safe. A failure is logged and never thrown:
/// it leaves files without an entry, and those are scanned.
class IndexWriter {
 public:
  static constexpr std::size_t kUsualMemory = 128 * kMiB;

  /// Must not outlive the arguments. `memory` is for the terms of all open files. A file whose terms do not
  /// fit is read back by Flush().
  IndexWriter(storage::ObjectStore& store, const iceberg::TableMetadata& table,
              std::size_t memory = kUsualMemory);
  ~IndexWriter();
  IndexWriter(const IndexWriter&) = delete;
  IndexWriter& operator=(const IndexWriter&) = delete;

  /// For the DataFileWriter of one file. Null if the table has no index. Must not outlive this.
  std::unique_ptr<iceberg::TextWatcher> Watch();

  /// Writes the entries of the files that have ended, which leaves less for Flush() to do.
  void WriteEnded();

  /// Writes the entries of the files that have ended, and merges the levels that are due. Call it before
  /// their commit, under its lease.
  void Flush();

 private:
  class State;
  class Watcher;

  std::unique_ptr<State> state_;
};

}  // namespace tarn::index
