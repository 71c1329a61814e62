#include "ingest/push/batch_files.h"

#include <algorithm>
#include <limits>

#include "ingest/dedupe/dedupe_spec.h"
#include "ingest/push/parcel_frames.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kChunkBytes = kMiB;
constexpr std::size_t kChunkFrames = 16'384;
constexpr std::size_t kRowGroupBytes = 64 * kMiB;

}  // namespace

BatchFiles::BatchFiles(const Setting& setting, TargetTable table, SharedQuarantine& quarantine)
    : table_(std::move(table)),
      request_(),
      layouts_(setting.source.format, setting.columns.fields()),
      job_{
          setting.warehouse,
          setting.options,
          request_,
          setting.source,
          layouts_,
          kDefaultLayout,
          inputs_,
          table_,
          quarantine.table,
          {},
          [this](std::size_t input, std::optional<std::string_view> reason) { NoteUnstored(input, reason); }},
      suppressed_(setting.warehouse.catalog(), setting.source.name),
      output_(setting.warehouse.store(), table_.metadata, table_.schema, setting.options.memory),
      quarantine_(quarantine.files, job_, suppressed_),
      router_(job_, setting.times, quarantine_),
      writer_(job_, setting.columns, output_, quarantine_, suppressed_),
      // It never spills, because the parcels fit in memory already.
      shuffle_(std::numeric_limits<std::size_t>::max(), kRowGroupBytes) {
  job_.dedupe_key = DedupeKey(setting.source, setting.columns, setting.dedupe);
  job_.on_duplicate = [this](std::size_t input) { ++summaries_[input].duplicates; };
  if (!job_.dedupe_key.empty()) {
    dedupe_ = std::make_unique<Deduplicator>(setting.warehouse, setting.options, table_, job_.dedupe_key,
                                             setting.leaving);
  }
  const Oversight oversight{dedupe_.get(), setting.witness, setting.rehearsal};
  output_.Oversee(oversight);
  quarantine_.Oversee(oversight);
}

void BatchFiles::Add(const Parcel& parcel, bool lenient) {
  const std::string_view bytes = parcel.messages.bytes();
  inputs_.push_back({.location = parcel.name});
  summaries_.push_back({.table = table_.name.ToString(),
                        .bytes_read = static_cast<std::int64_t>(bytes.size() - parcel.messages.count())});
  ForEachFrame(
      parcel, job_.source.format, job_.options.limits, layouts_, lenient,
      [&](const Frame& frame, std::size_t /*message*/) {
        chunk_.frames.push_back(frame);
        if (chunk_.frames.size() == kChunkFrames || frame.end - chunk_.frames.front().begin >= kChunkBytes)
          Route(bytes);
      });
  if (!chunk_.frames.empty()) Route(bytes);
}

void BatchFiles::Route(std::string_view bytes) {
  const std::size_t begin = chunk_.frames.front().begin;
  chunk_.position = static_cast<std::int64_t>(begin);
  chunk_.bytes = bytes.substr(begin, chunk_.frames.back().end - begin);
  for (Frame& frame : chunk_.frames) {
    frame.begin -= begin;
    frame.end -= begin;
  }
  Router::Routed routed = router_.Route(chunk_, inputs_.size() - 1);
  chunk_.frames.clear();
  summaries_.back().records += routed.records;
  for (auto& [partition, segment] : routed.segments) shuffle_.Add(partition, std::move(segment));
  WriteRowGroups(/*draining=*/false);
}

void BatchFiles::WriteRowGroups(bool draining) {
  while (std::optional<Shuffle::Load> load = shuffle_.TakeRowGroup(draining)) {
    const std::int64_t partition = load->partition;
    stored_ += writer_.Write(std::move(*load)).stored;
    shuffle_.RowGroupWritten(partition);
  }
}

void BatchFiles::NoteUnstored(std::size_t input, std::optional<std::string_view> reason) {
  Summary& summary = summaries_[input];
  ++(reason ? summary.quarantined : summary.dropped);
  if (!reason) return;
  std::vector<ReasonCount>& reasons = summary.quarantine_reasons;
  auto known = std::ranges::find(reasons, *reason, &ReasonCount::reason);
  if (known == reasons.end()) known = reasons.insert(known, {std::string(*reason)});
  ++known->records;
}

std::vector<Summary> BatchFiles::Finish() {
  WriteRowGroups(/*draining=*/true);
  std::int64_t stored = 0;
  for (Summary& summary : summaries_) {
    stored += summary.stored = summary.records - summary.quarantined - summary.dropped - summary.duplicates;
    std::ranges::stable_sort(summary.quarantine_reasons, std::greater(), &ReasonCount::records);
  }
  if (stored != stored_)
    throw Error(ErrorCode::kInternal, "the records read and written do not add up; nothing was committed");
  return std::move(summaries_);
}

std::vector<catalog::TableChange> BatchFiles::Changes(catalog::LedgerUpdate& ledger) {
  std::vector<catalog::TableChange> changes;
  if (iceberg::TableUpdate* update = output_.Finish()) changes.push_back({table_.name, update});
  output_.NoteArrival(ledger);
  quarantine_.Flush();
  quarantine_.Record(ledger);
  return changes;
}

}  // namespace tarn::ingest
