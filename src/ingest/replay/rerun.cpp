#include "ingest/replay/rerun.h"

#include <algorithm>

#include "base/text.h"
#include "iceberg/position_deletes.h"
#include "iceberg/snapshot_properties.h"
#include "ingest/archive/row_hash.h"
#include "ingest/family/member_share.h"
#include "ingest/family/record_sorter.h"

namespace tarn::ingest {
namespace {

constexpr int kMostAttempts = 50;

bool AnyInfersYear(const std::vector<NamedValue>& values);

/// Whether a time's year may depend on when its record came.
bool InfersYear(const ValueSpec& value) {
  const auto lacks_year = [](const std::string& format) {
    return format.find('%') != std::string::npos && ToLower(format).find("%y") == std::string::npos;
  };
  return (!value.time.year && std::ranges::any_of(value.time.formats, lacks_year)) ||
         std::ranges::any_of(value.first, InfersYear) || AnyInfersYear(value.columns) ||
         std::ranges::any_of(value.structs, AnyInfersYear);
}

bool AnyInfersYear(const std::vector<NamedValue>& values) {
  return std::ranges::any_of(values, InfersYear, &NamedValue::value);
}

}  // namespace

Attempt::Attempt(Replayer& replayer, bool create)
    : lease(replayer.warehouse.catalog().leases().Take()),
      ledger{.rollbacks_seen = replayer.warehouse.catalog().CountRollbacks()},
      trails(replayer.warehouse.store()) {
  const catalog::Warehouse& warehouse = replayer.warehouse;
  const TableOptions& options = replayer.options.tables;
  const bool writes =
      !replayer.request.dry_run && (create || warehouse.catalog().FindTable({"logs", replayer.source.name}));
  table = (writes ? OpenLogTable : ForeseeLogTable)(warehouse, replayer.source, replayer.columns, options);
  quarantine = (writes ? OpenQuarantineTable : ForeseeQuarantineTable)(warehouse, options);
  ledger.table_uuid = table.metadata.uuid;
}

void UntilCommitted(const Replayer& replayer, const std::function<bool()>& work) {
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    replayer.CheckCancelled();
    if (work()) return;
  }
  throw Error(ErrorCode::kCommitConflict, "other writers kept changing the rows to be replayed",
              Hint{"run the same command again to do the rest"});
}

void Removal::Add(const iceberg::ScanTask& task, const std::vector<bool>& deleted, std::size_t row) {
  const auto [flags, added] = flags_.try_emplace(task.file.location, deleted);
  if (added) tasks_.push_back(&task);
  flags->second.at(row) = true;
}

void Removal::Apply(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                    iceberg::ChangeFiles& change) const {
  for (const iceberg::ScanTask* task : tasks_) {
    const std::vector<bool>& gone = flags_.at(task->file.location);
    if (std::ranges::all_of(gone, std::identity())) {
      change.Remove(*task);
    } else {
      change.Add(WritePositionDeletes(store, table, task->file, gone));
      change.Keep(*task);
    }
  }
}

Rerun::Rerun(Replayer& replayer, Attempt& attempt, Plan plan)
    : warehouse_(replayer.warehouse),
      attempt_(attempt),
      plan_(std::move(plan)),
      seed_(SeedOf(attempt.table.metadata.uuid)),
      quarantine_(warehouse_, attempt.quarantine) {
  files_ = std::make_unique<BatchFiles>(
      BatchFiles::Setting{.warehouse = warehouse_,
                          .options = replayer.options,
                          .source = replayer.source,
                          .times = replayer.times,
                          .columns = replayer.columns,
                          .witness = this,
                          .dedupe = replayer.request.dedupe,
                          .leaving = plan_.leaving == nullptr ? nullptr : &plan_.leaving->flags(),
                          .rehearsal = plan_.rehearsal},
      attempt.table, quarantine_);
  const bool infers_year = AnyInfersYear(replayer.source.fields) || AnyInfersYear(replayer.source.columns);
  std::optional<Micros> arrived;
  for (const Input& input : plan_.inputs) {
    replayer.CheckCancelled();
    if (infers_year && std::exchange(arrived, input.arrived) != input.arrived) {
      files_->Drain();
      replayer.times.SetStart(input.arrived);
      replayer.columns.SetStart(input.arrived);
    }
    files_->Add(*input.parcel, /*lenient=*/true);
  }
  summaries_ = files_->Finish();
  for (Summary& summary : summaries_) summary.bytes_read = 0;
}

Rerun::~Rerun() = default;

void Rerun::See(Chunk& chunk, std::size_t input) {
  const auto place_of = [&](const Frame& frame) {
    return RecordPlace(input, chunk.position + static_cast<std::int64_t>(frame.begin));
  };
  if (plan_.only != nullptr)
    std::erase_if(chunk.frames, [&](const Frame& frame) { return !plan_.only->contains(place_of(frame)); });
  for (const Frame& frame : chunk.frames)
    outcomes_[place_of(frame)].record =
        HashRecord(chunk.bytes.substr(frame.begin, frame.end - frame.begin), seed_);
}

void Rerun::Note(std::span<const Finding> findings) {
  for (const Finding& finding : findings) {
    TrailEntry& outcome = outcomes_.at({finding.input, finding.position});
    outcome.ts = finding.ts;
    outcome.fate = finding.fate;
  }
}

std::string Rerun::RawFileOf(std::size_t input, std::int64_t /*position*/) {
  return plan_.inputs[input].raw_id;
}

void Rerun::Label(std::size_t input, Batch& batch) {
  const Slot slot = batch.fields().Find(0, kFileKindField);
  if (slot == 0 || !plan_.inputs[input].from_file) return;
  const std::string kind = KindOfFile(plan_.inputs[input].parcel->name);
  if (kind.empty()) return;
  batch.BeginRow();
  batch.SetHeld(slot, Value::Of(batch.arena().Copy(kind), slot));
}

void Rerun::NoteInserted(std::int64_t rows) {
  files_->change().SetProperty(iceberg::kInsertedRowsProperty, std::to_string(rows));
}

bool Rerun::Commit(const Removal& from_quarantine) {
  storage::ObjectStore& store = warehouse_.store();
  if (plan_.leaving != nullptr) plan_.leaving->Apply(store, attempt_.table.metadata, files_->change());
  from_quarantine.Apply(store, quarantine_.table.metadata, quarantine_.files.change());
  std::vector<catalog::TableChange> changes = files_->Changes(attempt_.ledger);
  if (iceberg::TableUpdate* update = quarantine_.files.Finish())
    changes.push_back({quarantine_.table.name, update});
  // The catalog looks for a rollback only in a commit that records something.
  const std::string key = "replay";
  attempt_.ledger.checkpoints.push_back(
      {key, warehouse_.catalog().FindCheckpoint(attempt_.ledger.table_uuid, key), std::to_string(Now())});
  try {
    return attempt_.trails.KeepIf(
        [&] { return attempt_.lease->held() && warehouse_.Commit(changes, attempt_.ledger); });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCommitConflict) throw;
    return false;
  }
}

}  // namespace tarn::ingest
