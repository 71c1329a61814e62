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

/// Undecoded records of one partition, each after its header. They are as compact as columns would be,
/// and are moved and spilled by plain copies.
using Segment = PaddedBuffer;

inline RecordHeader HeaderAt(const char* record) {
  RecordHeader header;
  std::memcpy(&header, record, sizeof header);
  return header;
}

}  // namespace tarn::ingest
