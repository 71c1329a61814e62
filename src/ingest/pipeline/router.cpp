#include "ingest/pipeline/router.h"

#include <simdjson.h>

#include <unordered_map>

#include "ingest/pipeline/record_faults.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kBatchRows = 512;

}  // namespace

Router::Router(const Job& job, Mapper& mapper, Quarantine& quarantine)
    : job_(job),
      quarantine_(quarantine),
      mapper_(mapper),
      decoder_(job.source.format, job.layouts, mapper_.fields(), job.options.limits, true) {
  mapper_.SetStart(job.started);
}

Router::Routed Router::Route(Chunk& chunk, std::size_t input) {
  chunk_ = &chunk;
  input_ = input;
  routed_ = {};
  timed_.clear();
  if (!chunk.frames.empty() && quarantine_.witness() != nullptr) quarantine_.witness()->See(chunk, input);
  if (chunk.frames.empty()) return {};
  const bool valid_utf8 = simdjson::validate_utf8(chunk.bytes);
  for (std::span<Frame> rest = chunk.frames; !rest.empty();) {
    const std::size_t count = std::min(rest.size(), kBatchRows);
    ReadTimes(rest.first(count), valid_utf8);
    rest = rest.subspan(count);
  }
  Gather();
  const Frame& last = chunk.frames.back();
  routed_.open_ended = last.unterminated &&
                       (last.fault == FrameFault::kGrew || (!timed_.empty() && timed_.back().frame == &last));
  routed_.accepted = std::ssize(timed_);
  routed_.records += routed_.accepted;
  return std::move(routed_);
}

void Router::ReadTimes(std::span<Frame> frames, bool valid_utf8) {
  Batch& batch = mapper_.batch();
  batch.Clear();
  decoded_.clear();
  for (Frame& frame : frames) {
    if (!valid_utf8) frame.form.not_utf8 = !simdjson::validate_utf8(TextOf(frame));
    if (frame.fault != FrameFault::kNone) {
      Reject(frame, ExplainFault(frame.fault, job_.options.limits));
    } else if (decoder_.Decode(TextOf(frame), frame.form, batch)) {
      decoded_.push_back(&frame);
    } else if (decoder_.Review(TextOf(frame), frame.form) != SecondLook::kNotEvent) {
      Reject(frame, decoder_.reason());
    }
  }
  if (decoded_.empty()) return;
  const Vector times = mapper_.Run();
  for (std::size_t row = 0; row < decoded_.size(); ++row) {
    if (mapper_.Accepts(row)) {
      Timed& timed = timed_.emplace_back();
      timed.ts = times[row].integer;
      timed.frame = decoded_[row];
      continue;
    }
    const SecondLook look = decoder_.Review(TextOf(*decoded_[row]), decoded_[row]->form);
    if (look == SecondLook::kNotEvent) continue;
    if (look == SecondLook::kUnreadable) {
      Reject(*decoded_[row], decoder_.reason());
    } else if (mapper_.Drops(row)) {
      ++routed_.records;
      ++routed_.dropped;
      job_.NoteUnstored(input_, std::nullopt);
    } else {
      Reject(*decoded_[row], mapper_.ExplainRefusal(row));
    }
  }
}

void Router::Reject(const Frame& frame, std::string_view reason) {
  ++routed_.records;
  const bool kept =
      quarantine_.Add({input_, chunk_->position + static_cast<std::int64_t>(frame.begin), frame.line, reason,
                       TextOf(frame), frame.form.layout, frame.fault, frame.unterminated, chunk_->head});
  job_.NoteUnstored(input_, kept ? std::optional(reason) : std::nullopt);
}

void Router::Gather() {
  std::unordered_map<std::int64_t, std::size_t> segment_of;
  struct Size {
    std::size_t records = 0;
    std::size_t bytes = 0;
  };
  std::vector<Size> sizes;
  const Micros span = job_.table.partition_span;
  Micros start = 0;
  Micros end = 0;
  std::size_t segment = 0;
  for (Timed& record : timed_) {
    if (record.ts < start || record.ts >= end) {
      const std::int64_t partition = FloorDiv(record.ts, span);
      start = partition * span;
      end = start + span;
      segment = segment_of.try_emplace(partition, sizes.size()).first->second;
      if (segment == sizes.size()) {
        sizes.emplace_back();
        routed_.segments.emplace_back(partition, Segment());
      }
    }
    record.segment = segment;
    ++sizes[segment].records;
    sizes[segment].bytes += record.frame->end - record.frame->begin;
  }

  std::vector<RunWriter> runs;
  runs.reserve(sizes.size());
  for (const auto& [records, bytes] : sizes)
    runs.emplace_back(routed_.segments[runs.size()].second = Segment(RunWriter::SizeOf(records, bytes)),
                      records);
  for (const Timed& record : timed_) {
    const Frame& frame = *record.frame;
    const RecordHeader header{
        record.ts,
        chunk_->position + static_cast<std::int64_t>(frame.begin),
        std::in_range<std::uint32_t>(frame.line) ? static_cast<std::uint32_t>(frame.line) : 0,
        static_cast<std::uint32_t>(input_),
        static_cast<std::uint32_t>(frame.end - frame.begin),
        frame.form};
    runs[record.segment].Add(header, chunk_->bytes.data() + frame.begin);
  }
}

}  // namespace tarn::ingest
