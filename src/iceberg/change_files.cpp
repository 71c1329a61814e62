#include "iceberg/change_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <utility>

#include "base/limits.h"
#include "base/time.h"
#include "base/uuid.h"
#include "iceberg/history.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_merge.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/manifest_writer.h"
#include "iceberg/metadata_file.h"
#include "iceberg/metadata_json.h"
#include "iceberg/snapshot_properties.h"
#include "iceberg/snapshot_summary.h"
#include "iceberg/stored_file.h"
#include "iceberg/touched_files.h"

namespace tarn::iceberg {
namespace {

constexpr std::size_t kMaxPendingBytes = 32 * kMiB;

enum class Stage : std::uint8_t {
  kUnpublished,  ///< No table can refer to our files.
  kPrepared,     ///< The last attempt's outcome is not known.
  kFinished,     ///< Committed, or prepared again while that was not known. Nothing may be removed.
};

constexpr auto kOperationNames =
    std::to_array<std::string_view>({"append", "replace", "overwrite", "delete"});

/// What the entries of one manifest have in common.
std::pair<bool, int> KindOf(const DataFile& file) {
  return {file.content != FileContent::kData, file.spec_id};
}

std::string_view CurrentList(const TableMetadata& table) {
  const Snapshot* snapshot = table.current_snapshot();
  return snapshot == nullptr ? std::string_view() : snapshot->manifest_list;
}

}  // namespace

struct ChangeFiles::State {
  State(storage::ObjectStore& object_store, const TableMetadata& metadata, Operation what)
      : store(object_store), table(metadata), operation(what), limits(metadata) {}

  std::string NewManifestLocation() {
    return MetadataLocation(table, fmt::format("{}-m{}.avro", name, manifests_named++));
  }

  /// Sorting gives each manifest a narrow range of partitions, however scattered the files arrive.
  void WritePending() {
    std::ranges::stable_sort(pending, [](const EncodedEntry& a, const EncodedEntry& b) {
      const DataFile& x = a.entry.file;
      const DataFile& y = b.entry.file;
      if (KindOf(x) != KindOf(y)) return KindOf(x) < KindOf(y);
      return std::ranges::lexicographical_compare(x.partition, y.partition, Precedes);
    });
    while (!pending.empty()) {
      const auto kind = KindOf(pending.front().entry.file);
      ManifestWriter writer(table, kind.second, kind.first);
      auto next = pending.begin();
      do {
        writer.Add(*next++);
      } while (next != pending.end() && KindOf(next->entry.file) == kind && !writer.Reaches(limits));
      manifests.push_back(writer.Write(store, NewManifestLocation()));
      pending.erase(pending.begin(), next);
    }
    pending_bytes = 0;
  }

  void Validate(const TableMetadata& base, const std::vector<ManifestFile>& inherited) const {
    for (const auto& [key, value] : properties) {
      if (base.Property(key, "") != table.Property(key, ""))
        throw Error(ErrorCode::kCommitConflict, "another writer did the same work meanwhile");
    }
    // VACUUM drops a partition spec that no file has, and its id may then be given to another.
    for (const ManifestFile& manifest : manifests) {
      const auto spec = std::ranges::find(base.specs, manifest.spec_id, &PartitionSpec::id);
      if (spec == base.specs.end() ||
          PartitionFieldsToJson(*spec) != PartitionFieldsToJson(table.SpecById(manifest.spec_id))) {
        throw Error(ErrorCode::kCommitConflict, "the table's partitioning was replaced meanwhile");
      }
    }
    // Not by its id: an erasure gives a snapshot other files.
    if (CurrentList(base) == CurrentList(table)) return;
    if (!touched.empty()) touched.RequireUnchanged(store, base, inherited);
    if (phantoms) RequireNoPhantoms(store, table, base, inherited, *phantoms, phantom_filter);
  }

  void MergeSmall(const TableMetadata& base, const Snapshot& snapshot, std::vector<ManifestFile>& inherited) {
    for (const auto& indexes : PlanMerges(base, inherited, manifests.size())) {
      std::vector<ManifestFile> group;
      group.reserve(indexes.size());
      for (const std::size_t i : indexes) group.push_back(std::exchange(inherited[i], {}));
      ManifestFile& merged = inherited[indexes.front()];
      merged = MergeManifests(store, base, group, attempt_files.emplace_back(NewManifestLocation()));
      AssignToSnapshot(merged, snapshot);
    }
    std::erase_if(inherited, [](const ManifestFile& manifest) { return manifest.location.empty(); });
  }

  /// The delete files that apply to a data file that stays.
  Locations UsedDeletes(const TableMetadata& base) const {
    Locations used;
    for (const ScanTask& task : PlanScan(store, base, *base.current_snapshot(), {}).tasks) {
      if (touched.removed().contains(task.file.location)) continue;
      for (const auto& deletes : task.deletes) used.insert(deletes->file.location);
    }
    return used;
  }

  /// Rewrites the manifests that list a file that goes.
  FileCounts TakeOut(const TableMetadata& base, const Snapshot& snapshot,
                     std::vector<ManifestFile>& inherited) {
    const bool sweeping = drop_idle_deletes && std::ranges::any_of(inherited, &ManifestFile::holds_deletes);
    const Locations used = sweeping ? UsedDeletes(base) : Locations();
    const auto goes = [&](const DataFile& file) {
      return touched.removed().contains(file.location) ||
             (sweeping && file.content != FileContent::kData && !used.contains(file.location));
    };
    FileCounts removed;
    for (ManifestFile& manifest : inherited) {
      if (!(sweeping && manifest.holds_deletes) && !touched.MightConcern(base, manifest)) continue;
      const std::int64_t before = removed.files();
      ReadLiveEntries(store, base, manifest, {}, [&](const ManifestEntry& entry) {
        if (goes(entry.file)) removed.Add(entry.file);
      });
      if (removed.files() == before) continue;

      const std::vector<Type> types = base.PartitionTypes(base.SpecById(manifest.spec_id));
      const bool none_stays = removed.files() - before == manifest.files.live();
      ManifestWriter writer(base, manifest.spec_id, manifest.holds_deletes);
      ReadManifest(store, base, manifest, {.all = !none_stays}, [&](ManifestEntry& entry) {
        if (entry.status == EntryStatus::kDeleted) return;
        entry.status = EntryStatus::kExisting;
        if (goes(entry.file)) {
          entry.status = EntryStatus::kDeleted;
          entry.snapshot_id = snapshot.id;
          entry.file.metrics.clear();  // Bounds hold values of the rows that were deleted.
        }
        writer.Add({std::move(entry), types});
      });
      manifest = writer.Write(store, attempt_files.emplace_back(NewManifestLocation()));
      AssignToSnapshot(manifest, snapshot);
    }
    return removed;
  }

  /// An overwrite that turned out only to add, or only to delete, says so: readers of history rely on it.
  std::string_view OperationName(const FileCounts& removed) const {
    Operation done = operation;
    if (done == Operation::kOverwrite && added.data_files == 0) done = Operation::kDelete;
    if (done == Operation::kOverwrite && added.delete_files + removed.files() == 0) done = Operation::kAppend;
    return kOperationNames.at(static_cast<std::size_t>(done));
  }

  /// False if it would change no file.
  bool WriteSnapshot(TableMetadata& base) {
    const Snapshot* parent = base.current_snapshot();
    std::vector<ManifestFile> inherited;
    if (parent != nullptr) inherited = ReadManifestList(store, base, *parent);
    std::erase_if(inherited, [](const ManifestFile& manifest) { return manifest.files.live() == 0; });
    Validate(base, inherited);

    Snapshot snapshot{.id = snapshot_id,
                      .parent_id = base.current_snapshot_id,
                      .sequence_number = base.last_sequence_number + 1,
                      .timestamp_ms = base.last_updated_ms,
                      .schema_id = base.current_schema_id};
    const FileCounts removed = TakeOut(base, snapshot, inherited);
    if (added.files() + removed.files() == 0) return false;
    if (removed.files() == 0) MergeSmall(base, snapshot, inherited);

    // Newest first, as other writers list them.
    std::vector<ManifestFile> list(manifests.rbegin(), manifests.rend());
    for (ManifestFile& manifest : list) AssignToSnapshot(manifest, snapshot);
    std::ranges::move(inherited, std::back_inserter(list));
    snapshot.summary = Summarize(OperationName(removed), added, removed, parent, list);
    snapshot.summary.insert(snapshot_properties.begin(), snapshot_properties.end());
    snapshot.manifest_list =
        MetadataLocation(base, fmt::format("snap-{}-{}-{}.avro", snapshot_id, ++attempts, name));
    store.Write(attempt_files.emplace_back(snapshot.manifest_list), SerializeManifestList(snapshot, list),
                base.write_options);
    AddSnapshot(base, std::move(snapshot));
    return true;
  }

  TableVersion WriteAttempt(const TableVersion& base) {
    TableMetadata metadata = base.metadata;
    // History must run forward even if another writer's clock is ahead.
    metadata.last_updated_ms = std::max(Now() / kMicrosPerMilli, metadata.last_updated_ms + 1);
    if (!WriteSnapshot(metadata) && properties.empty()) return base;
    for (const auto& [key, value] : properties) metadata.properties[key] = value;
    TableVersion next = WriteTableVersion(store, std::move(metadata), &base);
    attempt_files.push_back(next.metadata_location);
    expired_files = ExpiredMetadataFiles(base, next);
    return next;
  }

  void DiscardAttempt() noexcept {
    RemoveUnused(store, attempt_files);
    attempt_files.clear();
  }

  void DiscardEverything() noexcept {
    try {
      for (const EncodedEntry& encoded : pending) store.Remove(encoded.entry.file.location);
      for (const ManifestFile& manifest : manifests) {
        ReadManifest(store, table, manifest, MetricsChoice::None(),
                     [&](const ManifestEntry& entry) { store.Remove(entry.file.location); });
        store.Remove(manifest.location);
      }
    } catch (const std::exception&) {
      // What stays is only an orphan.
    }
  }

  storage::ObjectStore& store;
  const TableMetadata table;
  const Operation operation;
  const ManifestLimits limits;
  const std::int64_t snapshot_id = NewRandomId();
  const std::string name = NewUuid();

  std::mutex mutex;
  Stage stage = Stage::kUnpublished;
  FileCounts added;
  TouchedFiles touched;
  std::optional<Phantoms> phantoms;
  Predicate phantom_filter;
  bool drop_idle_deletes = false;
  Properties properties;
  Properties snapshot_properties;
  std::deque<EncodedEntry> pending;  ///< The files that no written manifest lists yet.
  std::size_t pending_bytes = 0;
  std::vector<ManifestFile> manifests;
  int manifests_named = 0;
  int attempts = 0;
  std::vector<std::string> attempt_files;  ///< Of no use if the attempt loses.
  std::vector<std::string> expired_files;  ///< Of no use if it wins.
};

ChangeFiles::ChangeFiles(storage::ObjectStore& store, const TableMetadata& table, Operation operation)
    : state_(std::make_unique<State>(store, table, operation)) {}

ChangeFiles::~ChangeFiles() {
  if (state_->stage == Stage::kUnpublished) state_->DiscardEverything();
}

void ChangeFiles::Add(const DataFile& file) {
  State& state = *state_;
  EncodedEntry encoded({.snapshot_id = state.snapshot_id, .file = file},
                       state.table.PartitionTypes(state.table.SpecById(file.spec_id)));
  const std::scoped_lock lock(state.mutex);
  if (state.stage != Stage::kUnpublished)
    throw Error(ErrorCode::kInternal, "a file was added to a finished change");
  state.pending_bytes += sizeof encoded + encoded.record.bytes().capacity() + file.location.size();
  state.pending.push_back(std::move(encoded));
  state.added.Add(file);
  if (state.pending_bytes >= kMaxPendingBytes) state.WritePending();
}

void ChangeFiles::Remove(const ScanTask& task) {
  const std::scoped_lock lock(state_->mutex);
  state_->touched.Add(task, true);
}

void ChangeFiles::Keep(const ScanTask& task) {
  const std::scoped_lock lock(state_->mutex);
  state_->touched.Add(task, false);
}

void ChangeFiles::Forbid(Phantoms phantoms, Predicate filter) {
  const std::scoped_lock lock(state_->mutex);
  state_->phantoms = phantoms;
  state_->phantom_filter = std::move(filter);
}

void ChangeFiles::DropIdleDeletes() {
  const std::scoped_lock lock(state_->mutex);
  state_->drop_idle_deletes = true;
}

void ChangeFiles::SetProperty(const std::string& key, const std::string& value) {
  const std::scoped_lock lock(state_->mutex);
  if (key.starts_with(kSnapshotProperty)) {
    state_->snapshot_properties[key.substr(kSnapshotProperty.size())] = value;
  } else {
    state_->properties[key] = value;
  }
}

bool ChangeFiles::empty() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->added.files() == 0 && state_->touched.empty();
}

TableVersion ChangeFiles::Prepare(const TableVersion& base) {
  State& state = *state_;
  const std::scoped_lock lock(state.mutex);
  if (state.stage != Stage::kUnpublished) {
    state.stage = Stage::kFinished;
    throw Error(ErrorCode::kCommitUnknown,
                "cannot commit a change again that may have been committed already");
  }
  if (base.metadata.uuid != state.table.uuid) {
    throw Error(
        ErrorCode::kCommitConflict,
        fmt::format("the table at '{}' was replaced while data was written to it", state.table.location));
  }
  const bool idle = state.added.files() == 0 && state.touched.empty() && !state.drop_idle_deletes;
  if (idle && state.properties.empty()) return base;
  state.WritePending();
  try {
    TableVersion next = state.WriteAttempt(base);
    state.stage = Stage::kPrepared;
    return next;
  } catch (...) {
    state.DiscardAttempt();
    throw;
  }
}

void ChangeFiles::Settle(CommitOutcome outcome) noexcept {
  State& state = *state_;
  const std::scoped_lock lock(state.mutex);
  if (state.stage != Stage::kPrepared) return;
  if (outcome == CommitOutcome::kCommitted) {
    state.stage = Stage::kFinished;
    RemoveUnused(state.store, state.expired_files);
  } else {
    state.stage = Stage::kUnpublished;
    state.DiscardAttempt();
  }
}

}  // namespace tarn::iceberg
