#include "ingest/pipeline/row_group_writer.h"

#include <algorithm>
#include <mutex>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "ingest/dedupe/deduplicator.h"
#include "ingest/family/member_share.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kBatchRows = 1024;
constexpr std::size_t kBatchBytes = kMiB;
constexpr std::size_t kHugeBatchBytes = 4 * kMiB;
/// A list's elements take more room in an open row group than they may in a record.
constexpr std::int64_t kMostListValues = 8'000'000;

}  // namespace

RowGroupWriter::RowGroupWriter(const Job& job, Mapper& mapper, TableOutput& output, Quarantine& quarantine,
                               const SuppressedRecords& suppressed)
    : job_(job),
      output_(output),
      quarantine_(quarantine),
      mapper_(mapper),
      decoder_(job.source.format, job.layouts, mapper_.fields(), job.options.limits, false),
      filter_(suppressed, mapper_.root()),
      oversight_(output.oversight()),
      hasher_(job.table.schema, SeedOf(job.table.metadata.uuid)) {
  mapper_.SetStart(job.started);
  mapper_.UseKeyOf(job.warehouse.catalog());
}

RowGroupWriter::Written RowGroupWriter::Write(Shuffle::Load load) {
  Index(load.segments);
  if (oversight_.dedupe != nullptr && !entries_.empty())
    oversight_.dedupe->Learn({entries_.front().ts, entries_.back().ts});
  Written written;
  std::int64_t list_values = 0;
  TableOutput::Writer file;
  for (std::span<const Entry> rest = entries_; !rest.empty();) {
    rest = DecodeBatch(rest);
    LeaveOutByClearValues(written);
    std::size_t rows = mapper_.batch().rows();
    if (rows == 0) continue;
    // Encoding makes about ten copies of a value, so huge ones take turns and end their row group.
    static std::mutex huge_turn;
    const bool huge = batch_bytes_ > kHugeBatchBytes;
    const auto turn = huge ? std::unique_lock(huge_turn) : std::unique_lock<std::mutex>();
    Vector times = mapper_.Run();
    if (const std::size_t left_out = LeaveOut(times, written); left_out > 0) {
      rows -= left_out;
      if (rows == 0) continue;
      times = mapper_.Run();
    }
    for (std::size_t row = 0; row < rows; ++row) {
      const auto offset =
          static_cast<std::uint64_t>(times[row].integer - (load.partition * job_.table.partition_span));
      if (times[row].null() || offset >= static_cast<std::uint64_t>(job_.table.partition_span)) {
        throw Error(ErrorCode::kInternal, "a record's time changed between routing and mapping");
      }
    }
    if (file == nullptr && !oversight_.rehearsal) file = output_.Borrow(load.partition);
    if (oversight_.witness != nullptr) hasher_.Begin(rows);
    mapper_.Emit([&](int leaf, const iceberg::LeafBatch& batch) {
      if (file != nullptr) file->Write(leaf, batch);
      if (oversight_.witness != nullptr) hasher_.Add(leaf, batch);
      if (batch.repetitions != nullptr) list_values += batch.count - static_cast<std::int64_t>(rows);
    });
    Testify([&](std::size_t row) { return hasher_[row]; });
    written.kept += mapper_.kept();
    written.stored += static_cast<std::int64_t>(rows);
    if (file == nullptr) continue;
    if (huge || list_values > kMostListValues ||
        (!rest.empty() && file->EstimatedSize() >= output_.target_size())) {
      list_values = 0;
      output_.GiveBack(load.partition, std::exchange(file, nullptr), load.last && rest.empty());
    }
  }
  if (file != nullptr) output_.GiveBack(load.partition, std::move(file), load.last);
  return written;
}

std::size_t RowGroupWriter::LeaveOut(Vector times, Written& written) {
  if (filter_.empty() && oversight_.dedupe == nullptr) return 0;
  const std::size_t rows = decoded_.size();
  const std::vector<bool> suppressed = FindSuppressed(times);
  const std::vector<bool> duplicate =
      oversight_.dedupe == nullptr ? std::vector<bool>(rows) : oversight_.dedupe->Claim(mapper_, suppressed);
  const std::vector<Entry> kept = Without(suppressed, duplicate, written);
  if (kept.size() < rows) DecodeBatch(kept);
  return rows - kept.size();
}

void RowGroupWriter::LeaveOutByClearValues(Written& written) {
  if (filter_.empty() || !mapper_.protects() || decoded_.empty()) return;
  const std::vector<bool> suppressed = FindSuppressed(mapper_.RunInTheClear());
  DecodeBatch(Without(suppressed, std::vector<bool>(suppressed.size()), written));
}

std::vector<bool> RowGroupWriter::FindSuppressed(Vector times) {
  std::vector<bool> suppressed(decoded_.size());
  if (filter_.empty()) return suppressed;
  mapper_.Settle();
  for (std::size_t row = 0; row < suppressed.size(); ++row)
    suppressed[row] = filter_.Suppresses(row, times[row].integer);
  return suppressed;
}

std::vector<RowGroupWriter::Entry> RowGroupWriter::Without(const std::vector<bool>& suppressed,
                                                           const std::vector<bool>& duplicate,
                                                           Written& written) {
  const std::size_t rows = decoded_.size();
  std::vector<Entry> kept;
  for (std::size_t row = 0; row < rows; ++row) {
    if (suppressed[row]) {
      ++written.suppressed;
      job_.NoteUnstored(decoded_[row].record.header().input, std::nullopt);
    } else if (duplicate[row]) {
      ++written.duplicates;
      if (job_.on_duplicate) job_.on_duplicate(decoded_[row].record.header().input);
    } else {
      kept.push_back(decoded_[row]);
    }
  }
  if (kept.size() == rows) return kept;
  Testify([&](std::size_t row) {
    if (suppressed[row]) return kSuppressed;
    return duplicate[row] ? kDuplicate : kLeftOut;
  });
  return kept;
}

void RowGroupWriter::Testify(const std::function<Fate(std::size_t row)>& fate_of) const {
  if (oversight_.witness == nullptr) return;
  std::vector<Finding> findings;
  findings.reserve(decoded_.size());
  for (std::size_t row = 0; row < decoded_.size(); ++row) {
    const StoredRecord record = decoded_[row].record;
    const RecordHeader header = record.header();
    if (const Fate fate = fate_of(row); fate != kLeftOut)
      findings.push_back({header.input, header.position, {record.text, header.size}, header.ts, fate});
  }
  oversight_.witness->Note(findings);
}

void RowGroupWriter::Index(std::vector<Segment>& segments) {
  // Threads deliver segments out of turn; undoing that leaves ordered logs with nothing to sort.
  std::ranges::sort(segments, {}, [](const Segment& segment) {
    const RecordHeader first = FirstHeader(segment);
    return std::tuple(first.input, first.position);
  });
  entries_.clear();
  for (const Segment& segment : segments)
    ForEachRecord(segment, [&](StoredRecord record) { entries_.push_back({record.header().ts, record}); });
  if (!std::ranges::is_sorted(entries_, {}, &Entry::ts)) std::ranges::stable_sort(entries_, {}, &Entry::ts);
}

std::span<const RowGroupWriter::Entry> RowGroupWriter::DecodeBatch(std::span<const Entry> entries) {
  Batch& batch = mapper_.batch();
  batch.Clear();
  decoded_.clear();
  std::size_t taken = 0;
  for (batch_bytes_ = 0; taken < std::min(entries.size(), kBatchRows) && batch_bytes_ < kBatchBytes;
       ++taken) {
    if (taken + 4 < entries.size()) {
      const StoredRecord& soon = entries[taken + 4].record;
      __builtin_prefetch(soon.header_bytes);
      __builtin_prefetch(soon.text);
      __builtin_prefetch(soon.text + 64);
    }
    const RecordHeader header = entries[taken].record.header();
    const std::string_view text(entries[taken].record.text, header.size);
    batch_bytes_ += text.size();
    if (job_.share != nullptr) job_.share->Label(header.input, batch);
    if (oversight_.witness != nullptr) oversight_.witness->Label(header.input, batch);
    if (!decoder_.Decode(text, header.form, batch)) {
      const std::string_view reason = decoder_.reason();
      const bool kept =
          quarantine_.Add({header.input, header.position, header.line, reason, text, header.form.layout});
      job_.NoteUnstored(header.input, kept ? std::optional(reason) : std::nullopt);
    } else if (!filter_.empty() || oversight_.dedupe != nullptr || oversight_.witness != nullptr) {
      decoded_.push_back(entries[taken]);
    }
  }
  return entries.subspan(taken);
}

}  // namespace tarn::ingest
