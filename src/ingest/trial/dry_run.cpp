#include "ingest/trial/dry_run.h"

#include <simdjson.h>

#include <algorithm>
#include <utility>

#include "ingest/pipeline/record_faults.h"
#include "ingest/push/raw_file.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kBatchRows = 512;

}  // namespace

DryRun::DryRun(const SourceDefinition& source, const Limits& limits, Mapper::Scope scope,
               const std::string& fields)
    : source_(source),
      limits_(limits),
      scope_(scope),
      mapper_(source, scope),
      whole_mapper_(scope == Mapper::Scope::kAll || source.format.nested()
                        ? nullptr
                        : std::make_unique<Mapper>(source, Mapper::Scope::kAll)),
      layouts_(source.format, (whole_mapper_ == nullptr ? mapper_ : *whole_mapper_).fields()),
      first_layout_(fields.empty() ? kDefaultLayout : layouts_.Declare(fields)),
      decoder_(source.format, layouts_, mapper_.fields(), limits, /*probe=*/scope != Mapper::Scope::kAll) {}

bool DryRun::Read(ByteStream& content, const Extent& extent, const Visit& visit) {
  const std::unique_ptr<Framer> framer = MakeFileFramer(source_.format, limits_, layouts_, first_layout_);
  std::string carried;
  std::size_t position = 0;
  std::size_t records = 0;
  for (bool stalled = false; position + carried.size() < extent.bytes;) {
    // Doubling keeps the rescanning of a long record linear.
    const PaddedBuffer buffer(std::max(extent.chunk, (stalled ? 2 : 1) * carried.size()));
    std::size_t size = carried.copy(buffer.data(), carried.size());
    size += content.Read({buffer.data() + size, buffer.size() - size});
    const bool at_end = size < buffer.size();
    const std::string_view window(buffer.data(), size);
    std::vector<Frame> frames;
    const std::size_t done = framer->Split(window, at_end, frames);
    if (takes) {
      std::erase_if(frames, [&](const Frame& frame) {
        return !takes(window.substr(frame.begin, frame.end - frame.begin), frame);
      });
    }
    std::span<Frame> rest = frames;
    while (!rest.empty() && records < extent.records) {
      const std::size_t count = std::min({rest.size(), kBatchRows, extent.records - records});
      Map(window, static_cast<std::int64_t>(position), rest.first(count), visit);
      rest = rest.subspan(count);
      records += count;
    }
    if (at_end && done == size) return rest.empty();
    if (records == extent.records || (extent.one_chunk && records > 0)) break;
    carried = window.substr(done);
    position += done;
    stalled = done == 0;
  }
  return false;
}

void DryRun::Map(std::string_view bytes, std::int64_t position, std::span<Frame> frames, const Visit& visit) {
  const auto text_of = [&](const Frame& frame) { return bytes.substr(frame.begin, frame.end - frame.begin); };
  Batch& batch = mapper_.batch();
  batch.Clear();
  std::vector<Record> records;
  for (Frame& frame : frames) {
    Record& record = records.emplace_back(frame.line, position + static_cast<std::int64_t>(frame.begin));
    record.row = batch.rows();
    frame.form.not_utf8 = !simdjson::validate_utf8(text_of(frame));
    if (frame.fault != FrameFault::kNone) {
      record.reason = ExplainFault(frame.fault, limits_);
    } else if (decoder_.Decode(text_of(frame), frame.form, batch)) {
      record.fate = Fate::kEvent;
    } else {
      record.reason = decoder_.reason();
    }
  }
  Vector times;
  if (batch.rows() > 0) {
    times = mapper_.Run();
    if (scope_ == Mapper::Scope::kAll) mapper_.Settle();
  }
  for (std::size_t index = 0; index < records.size(); ++index) {
    Record& record = records[index];
    const bool decoded = record.fate == Fate::kEvent;
    record.timed = decoded && !times[record.row].null();
    if (frames[index].fault != FrameFault::kNone || (decoded && mapper_.Accepts(record.row))) {
      // Its fate is settled.
    } else if (const SecondLook look = decoder_.Review(text_of(frames[index]), frames[index].form);
               look == SecondLook::kNotEvent) {
      record.fate = Fate::kNotEvent;
    } else if (look == SecondLook::kUnreadable) {
      record.fate = Fate::kRefused;
      record.reason = decoder_.reason();
    } else if (decoded) {
      record.fate = mapper_.Drops(record.row) ? Fate::kDropped : Fate::kRefused;
      record.reason = mapper_.ExplainRefusal(record.row);
    }
    visit(record);
  }
}

}  // namespace tarn::ingest
