#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <future>
#include <list>
#include <memory>
#include <mutex>

#include <set>
#include "catalog/ledger.h"
#include "iceberg/change_files.h"
#include "iceberg/data_file_writer.h"
#include "index/writer.h"
#include "ingest/pipeline/time_spans.h"
#include "ingest/pipeline/witness.h"

namespace tarn::ingest {

/// The data files that one commit adds to one table, which is partitioned by an hour or day. Thread-safe.
/// Destroyed uncommitted, it removes them.
class TableOutput {
 public:
  using Writer = std::unique_ptr<iceberg::DataFileWriter>;

  /// `schema` has the table's field ids. The index takes a share of `memory`, which is the run's.
  TableOutput(storage::ObjectStore& store, const iceberg::TableMetadata& table, iceberg::Schema schema,
              std::size_t memory = kGiB);

  /// A file of that partition, for the caller alone until it is given back.
  Writer Borrow(std::int64_t partition);
  /// Keeps the file open for more row groups, unless it is `last`, large enough, or one of too many.
  void GiveBack(std::int64_t partition, Writer writer, bool last);
  std::int64_t target_size() const { return format_.target_size(); }

  /// Before any record is written.
  void Oversee(const Oversight& oversight) { oversight_ = oversight; }
  const Oversight& oversight() const { return oversight_; }
  /// For rows that are to leave the table in the same snapshot.
  iceberg::ChangeFiles& change() { return change_; }

  /// Closes and indexes the files of all other partitions, if they are many. Finish() would do so on one
  /// thread alone.
  void FinishAllBut(const std::set<std::int64_t>& partitions);
  /// Closes every file and waits until all are durable and indexed. Null if nothing changes.
  iceberg::TableUpdate* Finish();

  /// After Finish(): adds what the new files hold, if anything, as arriving now.
  void NoteArrival(catalog::LedgerUpdate& ledger) const;

  std::int64_t files() const { return files_; }
  std::int64_t bytes() const { return bytes_; }

 private:
  void Publish(Writer writer);
  void AwaitPublishing();
  void Count(const iceberg::DataFile& file);

  storage::ObjectStore& store_;
  std::string table_uuid_;
  const iceberg::Field time_field_;
  iceberg::DataFileFormat format_;
  iceberg::ChangeFiles change_;
  index::IndexWriter index_;
  Oversight oversight_;
  std::atomic<std::int64_t> files_ = 0;
  std::atomic<std::int64_t> bytes_ = 0;
  std::mutex mutex_;
  std::int64_t events_ = 0;
  std::optional<TimeSpan> times_;
  std::list<std::pair<std::int64_t, Writer>> open_;  ///< Least recently used first.
  /// Last, so that destruction waits for them first.
  std::deque<std::future<void>> publishing_;
};

}  // namespace tarn::ingest
