#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ingest/archive/row_hash.h"
#include "ingest/decode/record_decoder.h"
#include "ingest/mapping/mapper.h"
#include "ingest/pipeline/job.h"
#include "ingest/pipeline/quarantine.h"
#include "ingest/pipeline/shuffle.h"
#include "ingest/pipeline/table_output.h"

namespace tarn::ingest {

/// Decodes and maps one partition's records, in time order, and writes them as a row group. It works in
/// batches small enough to stay in the processor's cache from decoding to encoding. One a thread.
class RowGroupWriter {
 public:
  /// `mapper` is for this writer alone while it lives.
  RowGroupWriter(const Job& job, Mapper& mapper, TableOutput& output, Quarantine& quarantine,
                 const SuppressedRecords& suppressed);

  /// The other records went to quarantine.
  struct Written {
    std::int64_t stored = 0;
    std::int64_t suppressed = 0;
    std::int64_t duplicates = 0;
    KeepCounts kept;
  };

  /// `load` must be all in memory.
  Written Write(Shuffle::Load load);

 private:
  struct Entry {
    Micros ts;
    StoredRecord record;
  };

  void Index(std::vector<Segment>& segments);
  /// Returns the entries that are left.
  std::span<const Entry> DecodeBatch(std::span<const Entry> entries);
  /// After the mapper has run, takes suppressed rows and duplicates out of its batch, which must then run
  /// again. Returns how many.
  std::size_t LeaveOut(Vector times, Written& written);
  /// Before the mapper has run, takes out the rows that an erasure named by values which are now protected.
  void LeaveOutByClearValues(Written& written);
  std::vector<bool> FindSuppressed(Vector times);
  /// Counts the flagged rows, and returns the others.
  std::vector<Entry> Without(const std::vector<bool>& suppressed, const std::vector<bool>& duplicate,
                             Written& written);
  /// Tells the witness, if there is one, of the batch's rows. A row whose fate is kLeftOut is passed over.
  void Testify(const std::function<Fate(std::size_t row)>& fate_of) const;

  const Job& job_;
  TableOutput& output_;
  Quarantine& quarantine_;
  Mapper& mapper_;
  RecordDecoder decoder_;
  SuppressionFilter filter_;
  const Oversight& oversight_;
  RowHasher hasher_;
  std::vector<Entry> entries_;
  std::vector<Entry> decoded_;  ///< The batch's rows, unless all are simply written.
  std::size_t batch_bytes_ = 0;
};

}  // namespace tarn::ingest
