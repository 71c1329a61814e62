#include "ingest/pipeline/round.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "base/error.h"
#include "ingest/archive/file_archive.h"
#include "ingest/dedupe/deduplicator.h"
#include "ingest/family/member_share.h"
#include "ingest/pipeline/row_group_writer.h"
#include "ingest/push/raw_file.h"

namespace tarn::ingest {
namespace {

/// Bounds the ledger entries that wait in memory.
constexpr std::size_t kMostInputs = 100'000;
/// S3 refuses requests from a clock further off than this, so an object that seems older cannot be
/// overwritten without its time changing.
constexpr Micros kClockSkew = kMicrosPerHour / 4;

bool IsInputFault(ErrorCode code) { return code != ErrorCode::kCancelled && code != ErrorCode::kCatalog; }

/// Releases a lock for a scope.
class Unlocked {
 public:
  explicit Unlocked(std::unique_lock<std::mutex>& lock) : lock_(lock) { lock_.unlock(); }
  ~Unlocked() { lock_.lock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  std::unique_lock<std::mutex>& lock_;
};

}  // namespace

struct Round::OpenInput {
  std::size_t index;
  InputReader reader;
  Micros opened = Now();
  std::int64_t bytes_done = 0;
  std::int64_t records = 0;
  int chunks_routing = 0;
  bool read_through = false;
  LedgerCursor::Outcome outcome;
};

struct Round::Tools {
  Router router;
  RowGroupWriter writer;
  Chunk chunk;
};

Round::Round(const Job& job, std::size_t first_input, Damage& damage)
    : job_(job),
      damage_(damage),
      lease_(job.warehouse.catalog().leases().Take()),
      opener_(job.warehouse.store(), job.inputs),
      ledger_(job.warehouse.catalog(), job.table.metadata.uuid),
      suppressed_(job.warehouse.catalog(), job.source.name),
      output_(job.warehouse.store(), job.table.metadata, job.table.schema, job.options.memory),
      quarantine_(job, suppressed_),
      shuffle_(job.budget.shuffle, job.budget.row_group),
      first_input_(first_input),
      next_input_(first_input) {
  if (!job.dedupe_key.empty())
    dedupe_ = std::make_unique<Deduplicator>(job.warehouse, job.options, job.table, job.dedupe_key);
  if (job.request.archive || job.source.archive) archive_ = std::make_unique<FileArchive>(job);
  const Oversight oversight{dedupe_.get(), archive_ == nullptr ? nullptr : &archive_->witness()};
  output_.Oversee(oversight);
  quarantine_.Oversee(oversight);
}

Round::~Round() = default;

bool Round::Run(const std::function<void(const Progress&)>& report) {
  std::vector<std::jthread> threads;
  Lock lock(mutex_);
  try {
    for (; workers_ < job_.budget.threads; ++workers_) threads.emplace_back([this] { Work(); });
    while (!changed_.wait_for(lock, std::chrono::milliseconds(100), [&] { return workers_ == 0; })) {
      if (job_.request.cancel != nullptr) job_.request.cancel->ThrowIfCancelled();
      const Progress now = progress_;
      const Unlocked unlocked(lock);
      report(now);
    }
    if (job_.request.cancel != nullptr) job_.request.cancel->ThrowIfCancelled();
  } catch (...) {
    Stop(std::current_exception());
  }
  lock.unlock();
  threads.clear();
  if (error_) std::rethrow_exception(error_);
  if (stopped_) return false;
  if (finishing_.valid()) finishing_.get();
  return Commit();
}

void Round::Work() {
  Lock lock(mutex_, std::defer_lock);
  try {
    Mapper times(job_.source, Mapper::Scope::kTimeOnly);
    Mapper columns(job_.source, Mapper::Scope::kAll);
    Tools tools{Router(job_, times, quarantine_),
                RowGroupWriter(job_, columns, output_, quarantine_, suppressed_),
                {}};
    lock.lock();
    while (!stopped_ && (feeding_ > 0 || MayOpenInput() || !shuffle_.empty())) {
      DoNext(lock, tools) ? changed_.notify_all() : changed_.wait(lock);
    }
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    Stop(std::current_exception());
  }
  --workers_;
  changed_.notify_all();
}

void Round::Stop(std::exception_ptr error) {
  if (!std::exchange(stopped_, true)) error_ = std::move(error);
  ledger_.Abandon();
  changed_.notify_all();
}

bool Round::MayOpenInput() const {
  return next_input_ < job_.inputs.size() && next_input_ - first_input_ < kMostInputs &&
         (next_input_ == first_input_ || std::cmp_less(summary_.bytes_read, job_.options.commit_every));
}

bool Round::DoNext(Lock& lock, Tools& tools) {
  const bool draining = feeding_ == 0 && !MayOpenInput();
  if (draining && !finishing_.valid()) {
    // Beside the workers, since it waits for storage, and they would otherwise end far apart.
    finishing_ = std::async(job_.budget.threads > 1 ? std::launch::async : std::launch::deferred,
                            [this, unfinished = shuffle_.Unfinished()] { output_.FinishAllBut(unfinished); });
  } else if (std::optional<Shuffle::Load> load = shuffle_.TakeRowGroup(draining)) {
    WriteRowGroup(lock, tools, std::move(*load));
  } else if (const std::vector<Shuffle::Load> loads = shuffle_.TakeSpill(); !loads.empty()) {
    Spill(lock, loads);
  } else if (!idle_inputs_.empty()) {
    // Open inputs come first: a new one may wait in the ledger for one of them.
    const std::shared_ptr<OpenInput> input = std::move(idle_inputs_.front());
    idle_inputs_.pop_front();
    ReadChunk(lock, tools, input);
  } else if (MayOpenInput()) {
    const std::size_t index = next_input_++;
    if (!damage_.failures.contains(index)) ReadChunk(lock, tools, Open(index));
  } else {
    return false;
  }
  return true;
}

std::shared_ptr<Round::OpenInput> Round::Open(std::size_t index) {
  InputReader::Parts parts{
      .open =
          // A second reading must be of the same file, even if another has taken its name.
      [this, index, file = std::shared_ptr<arrow::io::RandomAccessFile>()]() mutable {
        if (file == nullptr) file = opener_.Open(index);
        return OpenContent(file, storage::IsRemote(job_.inputs[index].location));
      },
      .make_framer =
          [this, index] {
            auto framer =
                MakeFileFramer(job_.source.format, job_.options.limits, job_.layouts, job_.first_layout);
            if (job_.share == nullptr) return framer;
            return job_.share->Mark(index, std::move(framer), job_.layouts, job_.options.limits);
          },
      .chunk_size = job_.budget.chunk,
      .growing = job_.inputs[index].growing,
      .check_first = damage_.check_files_first};
  const auto reopen = [this](const std::string& file) { return Reopen(file); };
  ++feeding_;
  return std::make_shared<OpenInput>(
      index, InputReader(std::move(parts), LedgerCursor(ledger_, job_.request.fields,
                                                        job_.options.limits.record_size, reopen)));
}

std::unique_ptr<ByteStream> Round::Reopen(const std::string& file) {
  if (file.starts_with(kUploadPrefix)) {
    const auto upload = std::ranges::find(job_.inputs, file, &InputFile::location);
    if (upload == job_.inputs.end()) return nullptr;
    return OpenContent(opener_.Open(static_cast<std::size_t>(upload - job_.inputs.begin())), false);
  }
  const bool remote = storage::IsRemote(file);
  if (std::error_code ignored; !remote && !std::filesystem::is_regular_file(file, ignored)) return nullptr;
  return OpenContent(job_.warehouse.store().Open(file, std::nullopt), remote);
}

void Round::ReadChunk(Lock& lock, Tools& tools, const std::shared_ptr<OpenInput>& input) {
  Chunk& chunk = tools.chunk;
  try {
    const Unlocked unlocked(lock);
    input->reader.Read(chunk);
    if (job_.share != nullptr) job_.share->Select(chunk.frames);
  } catch (const Error& error) {
    if (!IsInputFault(error.code())) throw;
    return Fail(*input, error.what());
  }
  const std::int64_t position = std::min(input->reader.position(), job_.inputs[input->index].size);
  progress_.bytes_done += position - std::exchange(input->bytes_done, position);
  if (!chunk.frames.empty()) {
    summary_.bytes_read +=
        std::ssize(chunk.bytes) -
        static_cast<std::int64_t>(input->outcome.new_records ? 0 : chunk.frames.front().begin);
    input->outcome.new_records = true;
  }
  input->read_through = chunk.last;
  ++input->chunks_routing;
  if (!chunk.last) {
    idle_inputs_.push_back(input);
    changed_.notify_all();
  }

  Router::Routed routed;
  {
    const Unlocked unlocked(lock);
    routed = tools.router.Route(chunk, input->index);
  }
  for (auto& [partition, segment] : routed.segments) shuffle_.Add(partition, std::move(segment));
  progress_.records_read += routed.records;
  progress_.records_written += routed.records - routed.accepted;
  summary_.dropped += routed.dropped;
  input->records += routed.records;
  input->outcome.any_readable |= routed.accepted + routed.dropped > 0;
  input->outcome.open_ended |= routed.open_ended;
  if (--input->chunks_routing > 0 || !input->read_through) return;

  const InputFile& file = job_.inputs[input->index];
  if (input->records == 0) {
    ++summary_.skipped_files;
    if (job_.share != nullptr) job_.share->NoteSkipped(input->index);
  } else if (const std::string& other = input->reader.cursor().lookalike(); !other.empty()) {
    summary_.warnings.push_back(
        {file.location, "starts with the same record as the ingested " + other +
                            " and then differs; an event that both hold may be stored twice"});
  }
  const bool settled = storage::IsRemote(file.location) && file.modified < input->opened - kClockSkew;
  const bool shared = job_.share != nullptr && !job_.share->OthersIn(input->index).empty();
  if (settled && !shared && !input->reader.cursor().refused_any() &&
      (input->outcome.any_readable || job_.source.format.nested())) {
    ledger_.NoteSeen({file.location, file.size, file.modified});
  }
  Close(*input);
}

void Round::Fail(OpenInput& input, const std::string& cause) {
  damage_.failures[input.index] = cause;
  if (!input.outcome.new_records) return Close(input);
  damage_.check_files_first = true;
  Stop(nullptr);
}

void Round::Close(OpenInput& input) {
  const InputFile& file = job_.inputs[input.index];
  input.reader.cursor().Finish(file.location, input.outcome);
  progress_.bytes_done += file.size - input.bytes_done;
  ++progress_.files_done;
  --feeding_;
}

void Round::Spill(Lock& lock, const std::vector<Shuffle::Load>& loads) {
  if (spill_ == nullptr) spill_ = std::make_unique<storage::ScratchFile>(job_.options.scratch_folder);
  ++feeding_;
  std::vector<Shuffle::Extent> extents;
  std::int64_t offset = 0;
  {
    const Unlocked unlocked(lock);
    thread_local std::string bytes;
    bytes.clear();
    for (const Shuffle::Load& load : loads) {
      const std::size_t start = bytes.size();
      for (const Segment& segment : load.segments) bytes += segment.view();
      extents.push_back({static_cast<std::int64_t>(start), bytes.size() - start});
    }
    offset = spill_->Append(bytes);
  }
  for (std::size_t index = 0; index < loads.size(); ++index) {
    shuffle_.Spilled(loads[index].partition, {offset + extents[index].offset, extents[index].size});
  }
  --feeding_;
}

void Round::WriteRowGroup(Lock& lock, Tools& tools, Shuffle::Load load) {
  const std::int64_t partition = load.partition;
  RowGroupWriter::Written written;
  {
    const Unlocked unlocked(lock);
    for (const Shuffle::Extent& extent : load.extents) {
      const Segment& segment = load.segments.emplace_back(extent.size);
      spill_->Read(extent.offset, {segment.data(), segment.size()});
    }
    written = tools.writer.Write(std::move(load));
  }
  shuffle_.RowGroupWritten(partition);
  summary_.stored += written.stored;
  summary_.dropped += written.suppressed;
  summary_.duplicates += written.duplicates;
  summary_.dropped_fields += written.kept.dropped;
  summary_.hashed_fields += written.kept.hashed;
  summary_.redacted_fields += written.kept.redacted;
  summary_.originals_kept += written.kept.originals;
  progress_.records_written += written.stored + written.suppressed + written.duplicates;
}

bool Round::Commit() {
  std::vector<catalog::TableChange> changes;
  if (iceberg::TableUpdate* update = output_.Finish()) changes.push_back({job_.table.name, update});
  if (iceberg::TableUpdate* update = quarantine_.Finish()) changes.push_back({job_.quarantine.name, update});
  for (const auto& [reason, records] : quarantine_.reasons()) {
    summary_.quarantine_reasons.push_back({reason, records});
    summary_.quarantined += records;
  }
  summary_.dropped += quarantine_.dropped();
  summary_.records = progress_.records_read;
  summary_.data_files = output_.files();
  summary_.data_bytes = output_.bytes();
  if (summary_.records != summary_.stored + summary_.quarantined + summary_.dropped + summary_.duplicates) {
    throw Error(ErrorCode::kInternal, "the records read and written do not add up; nothing was committed");
  }
  if (ledger_.update().empty()) return true;
  catalog::LedgerUpdate ledger = ledger_.update();
  quarantine_.Record(ledger);
  output_.NoteArrival(ledger);
  const auto commit = [&] { return lease_->held() && CommitUnlessTaken(job_.warehouse, changes, ledger); };
  if (archive_ == nullptr) return commit();
  archive_->Finish(ledger);
  summary_.archived_files = archive_->inputs();
  return archive_->KeepIf(commit);
}

}  // namespace tarn::ingest
