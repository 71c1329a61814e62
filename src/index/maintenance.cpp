#include "index/maintenance.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "base/limits.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/parallel_reads.h"
#include "index/levels.h"
#include "index/stored_terms.h"
#include "index/survey.h"

namespace tarn::index {
namespace {

/// A segment is rewritten whole when one of its files expires, so it should not grow without end.
constexpr MergePolicy kThoroughMerges{.fan_in = 2, .most_bytes = 256 * kMiB};
constexpr int kMostPasses = 50;

class Purge {
 public:
  Purge(const Folder& folder, FileFilter keep, bool dry_run)
      : folder_(folder), keep_(std::move(keep)), dry_run_(dry_run) {}

  Forgotten Run() {
    // A merge that read a segment before it was purged here either shows in the next listing, or finds its
    // input gone and takes its output back. A listing is not atomic, and during a merge it may show
    // neither the inputs nor the output, so it takes two clean ones in a row.
    bool was_clean = false;
    for (int pass = 0; pass < kMostPasses; ++pass) {
      bool clean = true;
      for (const storage::ObjectInfo& object : folder_.List()) clean = IsClean(object) && clean;
      if ((clean && was_clean) || dry_run_) return forgotten_;
      was_clean = clean;
    }
    throw Error(ErrorCode::kCommitConflict, "others kept rewriting the index in " + folder_.location,
                Hint{"run it again"});
  }

 private:
  /// Purges it if not.
  bool IsClean(const storage::ObjectInfo& object) {
    if (clean_.contains(object.location)) return true;
    std::int64_t size_left = 0;
    try {
      const Segment segment(folder_, object);
      const Directory& directory = segment.directory();
      const std::int64_t dropped = std::ranges::count_if(directory.files, std::not_fn(keep_));
      if (dropped == 0 && std::ranges::includes(folder_.fields, directory.slots)) {
        clean_.insert(object.location);
        return true;
      }
      // A dry run takes each file's share to be the same.
      const std::int64_t files = std::max<std::int64_t>(std::ssize(directory.files), 1);
      size_left = dry_run_ ? object.size * (files - dropped) / files
                           : Replace(folder_, {object}, keep_, &folder_.fields);
      forgotten_.entries += dropped;
    } catch (const DamagedSegment&) {
      if (!dry_run_) folder_.store.Remove(object.location);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound) throw;
      return false;
    }
    ++forgotten_.objects_removed;
    forgotten_.bytes_freed += std::max<std::int64_t>(object.size - size_left, 0);
    return false;
  }

  const Folder& folder_;
  FileFilter keep_;
  bool dry_run_;
  std::set<std::string> clean_;
  Forgotten forgotten_;
};

void IndexFiles(const Folder& folder, const iceberg::TableMetadata& table,
                const std::vector<iceberg::DataFile>& files, Updated& updated) {
  const Micros began = Now();
  std::mutex mutex;
  FileBatch batch;
  FileSet indexed;
  iceberg::ReadInParallel(folder.location, files.size(), [&](std::size_t at) {
    std::optional<StoredTerms> stored = ReadTerms(folder, table, files[at]);
    const std::scoped_lock lock(mutex);
    ++(stored ? updated.files_indexed : updated.files_left);
    if (!stored) return;
    indexed.insert(FileId::Of(files[at]));
    batch.Add(files[at], stored->highest_field_id, std::move(stored->terms));
    if (batch.full()) std::exchange(batch, {}).Write(folder);
  });
  batch.Write(folder);
  // Entries from before a field was added. No merge would drop those that are in segments of full size.
  const auto is_current = [&](const Directory::File& file) {
    return file.indexed >= began || !indexed.contains(file.id);
  };
  if (!indexed.empty()) Purge(folder, is_current, /*dry_run=*/false).Run();
}

}  // namespace

Health Check(storage::ObjectStore& store, const iceberg::TableMetadata& table, Depth depth,
             const CancelToken* cancel) {
  const Folder folder(store, table, cancel);
  const Survey survey(folder, table, depth);
  Health health{.files = std::ssize(survey.files),
                .objects = std::ssize(survey.intact) + std::ssize(survey.damaged)};
  for (const iceberg::DataFile& file : survey.files) {
    health.data_bytes += file.size;
    if (!survey.covered.contains(FileId::Of(file))) continue;
    ++health.covered_files;
    health.covered_bytes += file.size;
  }
  for (const storage::ObjectInfo& object : survey.intact) health.bytes += object.size;
  for (const storage::ObjectInfo& object : survey.damaged) {
    health.bytes += object.size;
    health.damaged.push_back(object.location);
  }
  std::ranges::sort(health.damaged);
  if (!folder.fields.empty())
    health.mergeable_objects = std::ssize(PlanMerge(survey.intact, kThoroughMerges));
  return health;
}

Updated Update(storage::ObjectStore& store, const iceberg::TableMetadata& table, Depth depth,
               const CancelToken* cancel) {
  const Folder folder(store, table, cancel);
  Updated updated;
  if (folder.fields.empty()) return updated;
  // A merge reads every block, so it may find damage that the first survey did not.
  for (const Depth how_deep : {depth, Depth::kDirectories}) {
    Survey survey(folder, table, how_deep);
    for (const storage::ObjectInfo& object : survey.damaged) store.Remove(object.location);
    std::erase_if(survey.files, [&](const auto& file) { return survey.covered.contains(FileId::Of(file)); });
    updated.files_left = 0;
    IndexFiles(folder, table, survey.files, updated);
    const Merged merged = MergeLevels(folder, kThoroughMerges);
    updated.objects_merged += merged.objects;
    updated.damaged_removed += std::ssize(survey.damaged) + merged.damaged_removed;
    if (merged.damaged_removed == 0) break;
  }
  return updated;
}

FileSet FilesOfSnapshots(storage::ObjectStore& store, const iceberg::TableMetadata& table) {
  std::mutex mutex;
  std::set<std::string> seen;
  std::vector<iceberg::ManifestFile> manifests;
  iceberg::ReadInParallel(table.location, table.snapshots.size(), [&](std::size_t at) {
    for (iceberg::ManifestFile& manifest : iceberg::ReadManifestList(store, table, table.snapshots[at])) {
      const std::scoped_lock lock(mutex);
      if (!manifest.holds_deletes && seen.insert(manifest.location).second)
        manifests.push_back(std::move(manifest));
    }
  });
  FileSet files;
  iceberg::ReadInParallel(table.location, manifests.size(), [&](std::size_t at) {
    iceberg::ReadManifest(store, table, manifests[at], iceberg::MetricsChoice::None(),
                          [&](const iceberg::ManifestEntry& entry) {
                            const std::scoped_lock lock(mutex);
                            if (entry.status != iceberg::EntryStatus::kDeleted)
                              files.insert(FileId::Of(entry.file));
                          });
  });
  return files;
}

Micros TimeAfterEntries(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                        const CancelToken* cancel) {
  const Folder folder(store, table, cancel);
  return std::max(Now(), Survey(folder, table, Depth::kDirectories).latest + 1);
}

Forgotten KeepOnly(storage::ObjectStore& store, const iceberg::TableMetadata& table, const FileSet& kept,
                   Micros before, bool dry_run, const CancelToken* cancel) {
  const Folder folder(store, table, cancel);
  const auto keep = [&](const Directory::File& file) {
    return !folder.fields.empty() && (file.indexed >= before || kept.contains(file.id));
  };
  return Purge(folder, keep, dry_run).Run();
}

}  // namespace tarn::index
