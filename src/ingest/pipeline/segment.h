#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/time.h"
#include "ingest/decode/arena.h"
#include "ingest/decode/record_decoder.h"

namespace tarn::ingest {

/// What travels with a record's bytes from reading to writing.
struct RecordHeader {
  Micros ts;
  std::int64_t position;
  std::uint32_t line;  ///< 0 beyond what this holds.
  std::uint32_t input;
  std::uint32_t size;
  RecordForm form;
};

/// Undecoded records of one partition, in runs: a count, that many headers, and then the texts. So sorting
/// touches no text. They are as compact as columns would be, and are joined and spilled by plain copies.
using Segment = PaddedBuffer;

/// A record in a segment.
struct StoredRecord {
  RecordHeader header() const {
    RecordHeader header;
    std::memcpy(&header, header_bytes, sizeof header);
    return header;
  }

  const char* header_bytes;
  const char* text;
};

/// Fills a segment with one run.
class RunWriter {
 public:
  static std::size_t SizeOf(std::size_t records, std::size_t text_bytes) {
    return sizeof records + (records * sizeof(RecordHeader)) + text_bytes;
  }

  RunWriter(const Segment& segment, std::size_t records)
      : header_(segment.data() + SizeOf(0, 0)), text_(segment.data() + SizeOf(records, 0)) {
    std::memcpy(segment.data(), &records, sizeof records);
  }

  void Add(const RecordHeader& header, const char* text) {
    std::memcpy(header_, &header, sizeof header);
    std::memcpy(text_, text, header.size);
    header_ += sizeof header;
    text_ += header.size;
  }

 private:
  char* header_;
  char* text_;
};

inline RecordHeader FirstHeader(const Segment& segment) {
  return StoredRecord{segment.data() + RunWriter::SizeOf(0, 0)}.header();
}

template <typename Visit>
void ForEachRecord(const Segment& segment, const Visit& visit) {
  for (const char* run = segment.data(); run < segment.data() + segment.size();) {
    std::size_t count = 0;
    std::memcpy(&count, run, sizeof count);
    StoredRecord record{run + RunWriter::SizeOf(0, 0), run + RunWriter::SizeOf(count, 0)};
    for (; count > 0; --count) {
      visit(record);
      record = {record.header_bytes + sizeof(RecordHeader), record.text + record.header().size};
    }
    run = record.text;
  }
}

}  // namespace tarn::ingest
