#include "upkeep/unused_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <mutex>
#include <set>

#include "iceberg/avro/container.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/parallel_reads.h"
#include "storage/file_names.h"
#include "upkeep/policy.h"
#include "upkeep/reachable.h"

namespace tarn::upkeep {
namespace {

using iceberg::TableMetadata;

std::optional<std::int64_t> WholeNumber(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// The number of a metadata file that is named like 00042-UUID.metadata.json.
std::optional<std::int64_t> MetadataVersion(std::string_view location) {
  const std::string_view name = storage::FileName(location);
  return name.ends_with(".metadata.json") ? WholeNumber(name.substr(0, name.find('-'))) : std::nullopt;
}

bool IsInMetadataFolder(const UnusedFile& file) {
  return file.path == "metadata/" + std::string(storage::FileName(file.path));
}

class ExpiredFinder {
 public:
  ExpiredFinder(storage::ObjectStore& store, NormalForms& forms, const std::string& folder,
                const TableMetadata& table, UnusedFiles& files, const CancelToken* cancel)
      : store_(store), forms_(forms), folder_(folder), table_(table), files_(files), cancel_(cancel) {
    std::ranges::sort(files_, {}, &UnusedFile::path);
  }

  UnusedFile* Find(const std::string& location) {
    const std::string normal = forms_.Of(table_.Resolve(location));
    if (normal == folder_ || !catalog::Holds(folder_, normal)) return nullptr;
    const std::string_view path = std::string_view(normal).substr(folder_.size() + 1);
    const auto found = std::ranges::lower_bound(files_, path, {}, &UnusedFile::path);
    return found != files_.end() && found->path == path ? &*found : nullptr;
  }

  void Mark(const std::string& location) {
    UnusedFile* file = Find(location);
    const std::scoped_lock lock(mutex_);
    if (file != nullptr) file->need = Need::kReader;
  }

  /// A snapshot that is named as a parent was committed. So no list that bears its id is in flight, not even
  /// that of an attempt that lost, whose files the next attempt would have used.
  std::set<UnusedFile*> MarkLists(std::set<std::int64_t> committed) {
    struct List {
      UnusedFile* file = nullptr;
      std::optional<std::int64_t> snapshot_id;
      std::vector<UnusedFile*> manifests;
    };
    std::vector<List> lists;
    for (UnusedFile& file : files_) {
      // Elsewhere, a list is another table's or a copy, and what it says of its snapshots says nothing of it.
      const bool own_list = file.is_manifest_list() && IsInMetadataFolder(file);
      if (own_list || (file.need == Need::kReader && file.path.ends_with(".avro"))) lists.push_back({&file});
    }
    iceberg::ReadInParallel(folder_, lists.size(), [&](std::size_t i) {
      Read(*lists[i].file, [&](std::string_view bytes) {
        iceberg::avro::Header header = iceberg::avro::ContainerReader(bytes).header();
        for (const iceberg::ManifestFile& manifest : iceberg::ParseManifestList(bytes)) {
          if (UnusedFile* file = Find(manifest.location)) lists[i].manifests.push_back(file);
        }
        lists[i].snapshot_id = WholeNumber(header["snapshot-id"]);
        const std::scoped_lock lock(mutex_);
        if (const auto parent = WholeNumber(header["parent-snapshot-id"])) committed.insert(*parent);
      });
    });
    std::set<UnusedFile*> manifests;
    for (const List& list : lists) {
      if (list.snapshot_id && committed.contains(*list.snapshot_id)) list.file->need = Need::kReader;
      if (list.file->need == Need::kReader) manifests.insert(list.manifests.begin(), list.manifests.end());
    }
    return manifests;
  }

  void MarkManifests(const std::vector<UnusedFile*>& manifests) {
    for (UnusedFile* manifest : manifests) manifest->need = Need::kReader;
    iceberg::ReadInParallel(folder_, manifests.size(), [&](std::size_t i) {
      Read(*manifests[i], [&](std::string_view bytes) {
        // Only paths are wanted, and the table may no longer have the partition spec.
        iceberg::avro::Header header = iceberg::avro::ContainerReader(bytes).header();
        const bool deletes = header["content"] == "deletes";
        iceberg::ParseManifest(bytes, {}, {.holds_deletes = deletes, .counted = false},
                               iceberg::MetricsChoice::None(),
                               [&](const iceberg::ManifestEntry& entry) { Mark(entry.file.location); });
      });
    });
  }

 private:
  /// One that is damaged, or that its writer or another VACUUM has removed, is only no evidence.
  void Read(const UnusedFile& file, const std::function<void(std::string_view)>& parse) {
    if (cancel_ != nullptr) cancel_->ThrowIfCancelled();
    try {
      parse(store_.Read(folder_ + "/" + file.path));
    } catch (const Error& error) {
      if (!IsLoss(error) && error.code() != ErrorCode::kUnsupported) throw;
    }
  }

  storage::ObjectStore& store_;
  NormalForms& forms_;
  const std::string& folder_;
  const TableMetadata& table_;
  UnusedFiles& files_;
  const CancelToken* cancel_;
  std::mutex mutex_;
};

/// The versions from before the metadata log begins. The table may ask to keep more than its log holds.
void SortOutOldVersions(const iceberg::TableVersion& version, UnusedFiles& files) {
  const auto& log = version.metadata.metadata_log;
  const std::optional<std::int64_t> current = MetadataVersion(version.metadata_location);
  const std::optional<std::int64_t> oldest = log.empty() ? current : MetadataVersion(log.front().location);
  if (!current || !oldest) return;
  const std::int64_t first_kept = *current - VacuumPolicy(version.metadata).metadata_files;
  const auto number = [](const UnusedFile& file) {
    return IsInMetadataFolder(file) ? MetadataVersion(file.path) : std::nullopt;
  };
  std::erase_if(files, [&](const UnusedFile& file) {
    return number(file) >= first_kept && number(file).value_or(*oldest) < *oldest;
  });
  for (UnusedFile& file : files) {
    if (number(file).value_or(*oldest) < *oldest) file.need = Need::kReader;
  }
}

}  // namespace

Fingerprint UnusedFile::identity() const {
  return FingerprintOf(fmt::format("{} {} {}", size, modified, path));
}

void FindExpired(storage::ObjectStore& store, NormalForms& forms, const std::string& folder,
                 const iceberg::TableVersion& before, const iceberg::TableVersion& after, bool purge,
                 UnusedFiles& files, const CancelToken* cancel) {
  if (!purge) SortOutOldVersions(after, files);
  ExpiredFinder finder(store, forms, folder, after.metadata, files, cancel);
  std::set<std::int64_t> committed;
  std::set<UnusedFile*> manifests;
  for (const TableMetadata* table : {&before.metadata, &after.metadata}) {
    for (const iceberg::Snapshot& snapshot : table->snapshots) {
      // An erasure leaves a snapshot's earlier list behind.
      if (purge) committed.insert(snapshot.id);
      if (snapshot.parent_id) committed.insert(*snapshot.parent_id);
      if (!snapshot.manifest_list.empty()) finder.Mark(snapshot.manifest_list);
      for (const std::string& manifest : snapshot.v1_manifests) manifests.insert(finder.Find(manifest));
    }
  }
  manifests.merge(finder.MarkLists(std::move(committed)));
  manifests.erase(nullptr);
  finder.MarkManifests({manifests.begin(), manifests.end()});
  for (const std::string& file : StatisticsFiles(before.metadata)) finder.Mark(file);
  for (const iceberg::MetadataLogEntry& entry : before.metadata.metadata_log) finder.Mark(entry.location);
}

}  // namespace tarn::upkeep
