#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ingest/archive/trail.h"
#include "ingest/dedupe/deduplicator.h"
#include "ingest/push/batch_files.h"
#include "ingest/replay/passes.h"

namespace tarn::ingest {

/// A parcel's number in its rerun, and a record's offset in the parcel.
using RecordPlace = std::pair<std::size_t, std::int64_t>;

/// The tables as one try at a commit finds them.
struct Attempt {
  /// Evolves the tables, unless it is a dry run. Only with `create` does it make a missing one.
  Attempt(Replayer& replayer, bool create);

  std::unique_ptr<catalog::Lease> lease;
  catalog::LedgerUpdate ledger;
  TargetTable table;
  TargetTable quarantine;
  RawZoneFiles trails;
};

/// Calls `work` until it returns true, which it does unless another writer was first.
void UntilCommitted(const Replayer& replayer, const std::function<bool()>& work);

/// Rows that are to leave a table.
class Removal {
 public:
  /// `deleted` flags the rows of the task's file that have gone already.
  void Add(const iceberg::ScanTask& task, const std::vector<bool>& deleted, std::size_t row);
  const RowFlags& flags() const { return flags_; }
  /// `change` must be of the version that the tasks are from.
  void Apply(storage::ObjectStore& store, const iceberg::TableMetadata& table,
             iceberg::ChangeFiles& change) const;

 private:
  std::vector<const iceberg::ScanTask*> tasks_;
  RowFlags flags_;
};

/// Runs records through ingest's own steps, and learns what becomes of each.
class Rerun final : private Witness {
 public:
  struct Input {
    const Parcel* parcel;
    std::string raw_id;
    bool from_file;
    /// When the records came, for times that have no year.
    Micros arrived;
  };

  struct Plan {
    std::vector<Input> inputs;
    /// If set, all other records are passed over.
    const std::set<RecordPlace>* only = nullptr;
    /// Of the log table.
    const Removal* leaving = nullptr;
    bool rehearsal = true;
  };

  Rerun(Replayer& replayer, Attempt& attempt, Plan plan);
  ~Rerun() override;
  Rerun(const Rerun&) = delete;
  Rerun& operator=(const Rerun&) = delete;

  const std::map<RecordPlace, TrailEntry>& outcomes() const { return outcomes_; }
  /// By input.
  const std::vector<Summary>& summaries() const { return summaries_; }

  /// Says how many of the new rows take the place of none that leaves.
  void NoteInserted(std::int64_t rows);
  /// Publishes the new rows, the removals and the attempt's ledger in one transaction. False if another
  /// writer was first. Not for a rehearsal.
  bool Commit(const Removal& from_quarantine);

 private:
  void See(Chunk& chunk, std::size_t input) override;
  void Note(std::span<const Finding> findings) override;
  std::string RawFileOf(std::size_t input, std::int64_t position) override;
  void Label(std::size_t input, Batch& batch) override;

  const catalog::Warehouse& warehouse_;
  Attempt& attempt_;
  Plan plan_;
  std::uint64_t seed_;
  std::map<RecordPlace, TrailEntry> outcomes_;
  std::vector<Summary> summaries_;
  SharedQuarantine quarantine_;
  std::unique_ptr<BatchFiles> files_;
};

}  // namespace tarn::ingest
