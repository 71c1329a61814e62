#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "ingest/decode/record_decoder.h"
#include "ingest/input/input_reader.h"
#include "ingest/mapping/mapper.h"
#include "ingest/pipeline/job.h"
#include "ingest/pipeline/quarantine.h"
#include "ingest/pipeline/segment.h"

namespace tarn::ingest {

/// Reads just the time of each record, and sorts a chunk's records by partition. One a thread.
class Router {
 public:
  struct Routed {
    std::vector<std::pair<std::int64_t, Segment>> segments;
    std::int64_t records = 0;  ///< Quarantined ones too.
    std::int64_t accepted = 0;
    std::int64_t dropped = 0;  ///< By the source's `drop.events`.
    bool open_ended = false;   ///< An unterminated line is, or was once, stored.
  };

  /// `mapper` is of the time only, and for this router alone while it lives.
  Router(const Job& job, Mapper& mapper, Quarantine& quarantine);

  Routed Route(Chunk& chunk, std::size_t input);

 private:
  struct Timed {
    Micros ts;
    const Frame* frame;
    std::size_t segment;
  };

  void ReadTimes(std::span<Frame> frames, bool valid_utf8);
  void Reject(const Frame& frame, std::string_view reason);
  void Gather();
  std::string_view TextOf(const Frame& frame) const {
    return chunk_->bytes.substr(frame.begin, frame.end - frame.begin);
  }

  const Job& job_;
  Quarantine& quarantine_;
  Mapper& mapper_;
  RecordDecoder decoder_;
  const Chunk* chunk_ = nullptr;
  std::size_t input_ = 0;
  Routed routed_;
  std::vector<const Frame*> decoded_;
  std::vector<Timed> timed_;
};

}  // namespace tarn::ingest
