#pragma once

#include <cstdint>
#include <span>
#include <vector>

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
  RowGroupWriter(const Job& job, TableOutput& output, Quarantine& quarantine);

  /// Returns how many records were stored; the others are in quarantine. `load` must be all in memory.
  std::int64_t Write(Shuffle::Load load);

 private:
  struct Entry {
    Micros ts;
    const char* record;
  };

  void Index(std::vector<Segment>& segments);
  /// Returns the entries that are left.
  std::span<const Entry> DecodeBatch(std::span<const Entry> entries);

  const Job& job_;
  TableOutput& output_;
  Quarantine& quarantine_;
  Mapper mapper_;
  RecordDecoder decoder_;
  std::vector<Entry> entries_;
  std::size_t batch_bytes_ = 0;
};

}  // namespace tarn::ingest
