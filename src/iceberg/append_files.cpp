#include "iceberg/append_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <mutex>
#include <utility>

#include "base/limits.h"
#include "base/time.h"
#include "base/uuid.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_merge.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/manifest_writer.h"
#include "iceberg/metadata_file.h"
#include "iceberg/stored_file.h"

namespace tarn::iceberg {
namespace {

constexpr std::size_t kMaxPendingBytes = 32 * kMiB;

enum class Stage : std::uint8_t {
  kUnpublished,  ///< No table can refer to our files.
  kPrepared,     ///< The last attempt's outcome is not known.
  kFinished,     ///< Committed, or prepared again while that was not known. Nothing may be removed.
};

struct Added {
  std::int64_t files = 0;
  std::int64_t records = 0;
  std::int64_t bytes = 0;
};

/// A total that only the parent's summary knows. If that lacks it, it stays unknown.
void CarryTotal(const Snapshot* parent, const char* key, std::int64_t added, Properties& summary) {
  std::int64_t total = 0;
  if (parent != nullptr) {
    const auto found = parent->summary.find(key);
    if (found == parent->summary.end()) return;
    const std::string_view text = found->second;
    if (std::from_chars(text.begin(), text.end(), total).ec != std::errc()) return;
  }
  summary[key] = std::to_string(total + added);
}

Properties Summarize(const Added& added, const Snapshot* parent, const std::vector<ManifestFile>& manifests) {
  std::int64_t data_files = 0;
  std::int64_t delete_files = 0;
  std::int64_t records = 0;
  for (const ManifestFile& manifest : manifests) {
    (manifest.holds_deletes ? delete_files : data_files) += manifest.files.live();
    if (!manifest.holds_deletes) records += manifest.rows.live();
  }
  Properties summary = {{"operation", "append"},
                        {"engine-name", std::string(kEngineName)},
                        {"added-data-files", std::to_string(added.files)},
                        {"added-records", std::to_string(added.records)},
                        {"added-files-size", std::to_string(added.bytes)},
                        {"total-data-files", std::to_string(data_files)},
                        {"total-delete-files", std::to_string(delete_files)},
                        {"total-records", std::to_string(records)}};
  CarryTotal(parent, "total-files-size", added.bytes, summary);
  CarryTotal(parent, "total-position-deletes", 0, summary);
  CarryTotal(parent, "total-equality-deletes", 0, summary);
  return summary;
}

}  // namespace

struct AppendFiles::State {
  State(storage::ObjectStore& object_store, const TableMetadata& metadata)
      : store(object_store), table(metadata), limits(metadata) {}

  std::string NewManifestLocation() {
    return MetadataLocation(table, fmt::format("{}-m{}.avro", name, manifests_named++));
  }

  /// Sorting gives each manifest a narrow range of partitions, however scattered the files arrive.
  void WritePending() {
    std::ranges::stable_sort(pending, [](const EncodedEntry& a, const EncodedEntry& b) {
      const DataFile& x = a.entry.file;
      const DataFile& y = b.entry.file;
      return x.spec_id != y.spec_id
                 ? x.spec_id < y.spec_id
                 : std::ranges::lexicographical_compare(x.partition, y.partition, Precedes);
    });
    while (!pending.empty()) {
      const int spec_id = pending.front().entry.file.spec_id;
      ManifestWriter writer(table, spec_id);
      auto next = pending.begin();
      do {
        writer.Add(*next++);
      } while (next != pending.end() && next->entry.file.spec_id == spec_id && !writer.Reaches(limits));
      manifests.push_back(writer.Write(store, NewManifestLocation()));
      pending.erase(pending.begin(), next);
    }
    pending_bytes = 0;
  }

  /// Our manifests, then the parent's with the small ones merged: newest first, as other writers list them.
  std::vector<ManifestFile> ListManifests(const TableMetadata& base, const Snapshot& snapshot) {
    std::vector<ManifestFile> list(manifests.rbegin(), manifests.rend());
    for (ManifestFile& manifest : list) AssignToSnapshot(manifest, snapshot);
    const Snapshot* parent = base.current_snapshot();
    if (parent == nullptr) return list;

    std::vector<ManifestFile> inherited = ReadManifestList(store, base, *parent);
    for (const auto& indexes : PlanMerges(base, inherited, manifests.size())) {
      std::vector<ManifestFile> group;
      group.reserve(indexes.size());
      for (const std::size_t i : indexes) group.push_back(std::exchange(inherited[i], {}));
      ManifestFile& merged = inherited[indexes.front()];
      merged = MergeManifests(store, base, group, attempt_files.emplace_back(NewManifestLocation()));
      AssignToSnapshot(merged, snapshot);
    }
    for (ManifestFile& manifest : inherited) {
      if (manifest.files.live() > 0) list.push_back(std::move(manifest));
    }
    return list;
  }

  TableVersion WriteAttempt(const TableVersion& base) {
    Snapshot snapshot{.id = snapshot_id,
                      .parent_id = base.metadata.current_snapshot_id,
                      .sequence_number = base.metadata.last_sequence_number + 1,
                      // History must run forward even if another writer's clock is ahead.
                      .timestamp_ms = std::max(Now() / kMicrosPerMilli, base.metadata.last_updated_ms + 1),
                      .schema_id = base.metadata.current_schema_id};
    const std::vector<ManifestFile> list = ListManifests(base.metadata, snapshot);
    snapshot.summary = Summarize(added, base.metadata.current_snapshot(), list);
    snapshot.manifest_list =
        MetadataLocation(base.metadata, fmt::format("snap-{}-{}-{}.avro", snapshot_id, ++attempts, name));
    store.Write(attempt_files.emplace_back(snapshot.manifest_list), SerializeManifestList(snapshot, list));

    TableMetadata metadata = base.metadata;
    AddSnapshot(metadata, std::move(snapshot));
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
  const ManifestLimits limits;
  const std::int64_t snapshot_id = NewRandomId();
  const std::string name = NewUuid();

  std::mutex mutex;
  Stage stage = Stage::kUnpublished;
  Added added;
  std::deque<EncodedEntry> pending;  ///< The data files that no written manifest lists yet.
  std::size_t pending_bytes = 0;
  std::vector<ManifestFile> manifests;
  int manifests_named = 0;
  int attempts = 0;
  std::vector<std::string> attempt_files;  ///< Of no use if the attempt loses.
  std::vector<std::string> expired_files;  ///< Of no use if it wins.
};

AppendFiles::AppendFiles(storage::ObjectStore& store, const TableMetadata& table)
    : state_(std::make_unique<State>(store, table)) {}

AppendFiles::~AppendFiles() {
  if (state_->stage == Stage::kUnpublished) state_->DiscardEverything();
}

void AppendFiles::Add(const DataFile& file) {
  State& state = *state_;
  EncodedEntry encoded({.snapshot_id = state.snapshot_id, .file = file},
                       state.table.PartitionTypes(state.table.SpecById(file.spec_id)));
  const std::scoped_lock lock(state.mutex);
  if (state.stage != Stage::kUnpublished)
    throw Error(ErrorCode::kInternal, "a file was added to a finished append");
  state.pending_bytes += sizeof encoded + encoded.record.bytes().capacity() + file.location.size();
  state.pending.push_back(std::move(encoded));
  ++state.added.files;
  state.added.records += file.record_count;
  state.added.bytes += file.size;
  if (state.pending_bytes >= kMaxPendingBytes) state.WritePending();
}

bool AppendFiles::empty() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->added.files == 0;
}

TableVersion AppendFiles::Prepare(const TableVersion& base) {
  State& state = *state_;
  const std::scoped_lock lock(state.mutex);
  if (state.stage != Stage::kUnpublished) {
    state.stage = Stage::kFinished;
    throw Error(ErrorCode::kCommitUnknown,
                "cannot commit an append again that may have been committed already");
  }
  if (base.metadata.uuid != state.table.uuid) {
    throw Error(
        ErrorCode::kCommitConflict,
        fmt::format("the table at '{}' was replaced while data was written to it", state.table.location));
  }
  if (state.added.files == 0) return base;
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

void AppendFiles::Settle(CommitOutcome outcome) noexcept {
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
