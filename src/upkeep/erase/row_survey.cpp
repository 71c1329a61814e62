#include "upkeep/erase/row_survey.h"

#include <algorithm>
#include <mutex>

#include "iceberg/delete_index.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/parallel_reads.h"
#include "iceberg/position_deletes.h"

namespace tarn::upkeep {

using iceberg::DataFile;
using iceberg::FileContent;
using iceberg::ManifestEntry;
using iceberg::ManifestFile;
using iceberg::TableMetadata;

void RowSurvey::Update(const TableMetadata& table) {
  std::map<std::string_view, const ManifestFile*> listed;
  for (const iceberg::Snapshot& snapshot : table.snapshots) {
    erasure_.CheckCancelled();
    if (!lists_.contains(snapshot.manifest_list))
      lists_.emplace(snapshot.manifest_list, ReadManifestList(erasure_.warehouse.store(), table, snapshot));
    for (const ManifestFile& manifest : ManifestsOf(snapshot)) listed.emplace(manifest.location, &manifest);
  }
  std::vector<const ManifestFile*> unread;
  for (const auto& [location, manifest] : listed) {
    if (manifests_.try_emplace(manifest->location).second) unread.push_back(manifest);
  }
  Read(table, unread);

  live_.clear();
  std::vector<const DataFile*> unexamined;
  for (const auto& [location, manifest] : listed) {
    for (const DataFile* file : manifests_.at(manifest->location).live) {
      live_.insert(file);
      if (examined_.insert(file).second) unexamined.push_back(file);
    }
  }
  Examine(table, unexamined);

  for (const auto& [location, file] : listed) {
    Manifest& manifest = manifests_.at(file->location);
    manifest.must_go =
        std::ranges::any_of(manifest.live, [&](const DataFile* live) { return MustGo(live->location); }) ||
        std::ranges::any_of(manifest.deleted, [&](const auto& deleted) {
          return MustGo(deleted.first) || (deleted.second && FindLive(deleted.first) == nullptr);
        });
  }
}

void RowSurvey::Read(const TableMetadata& table, const std::vector<const ManifestFile*>& manifests) {
  std::mutex mutex;
  iceberg::ReadInParallel(table.location, manifests.size(), [&](std::size_t i) {
    erasure_.CheckCancelled();
    Manifest& manifest = manifests_.at(manifests[i]->location);
    const iceberg::MetricsChoice metrics{.all = manifests[i]->files.deleted > 0,
                                         .field_ids = {iceberg::kDeletedPathId}};
    ReadManifest(erasure_.warehouse.store(), table, *manifests[i], metrics, [&](ManifestEntry& entry) {
      DataFile& file = entry.file;
      if (entry.status == iceberg::EntryStatus::kDeleted) {
        manifest.deleted.emplace_back(file.location, MayShowValues(table, file));
        return;
      }
      if (file.content != FileContent::kPositionDeletes) file.metrics = std::vector<iceberg::ColumnMetrics>();
      const std::string location = file.location;
      const std::scoped_lock lock(mutex);
      manifest.live.push_back(&files_.try_emplace(location, std::move(file)).first->second);
    });
  });
}

void RowSurvey::Examine(const TableMetadata& table, const std::vector<const DataFile*>& files) {
  std::vector<DataFile> with_rows;
  for (const DataFile* file : files) {
    if (file->content != FileContent::kPositionDeletes) with_rows.push_back(*file);
  }
  if (!with_rows.empty()) found_.merge(finder_.Find(table, with_rows));
  for (const DataFile* file : files) {
    if (file->content == FileContent::kPositionDeletes && IsStale(table, *file))
      stale_.insert(file->location);
  }
}

bool RowSurvey::IsStale(const TableMetadata& table, const DataFile& positions) const {
  const auto stale = [&](const std::string& path) {
    return found_.contains(path) || FindLive(path) == nullptr;
  };
  if (const std::string* only = iceberg::OnlyFileNamedBy(positions)) return stale(*only);
  erasure_.CheckCancelled();
  bool any = false;
  ReadPositionDeletes(erasure_.warehouse.store(), table, positions,
                      [&](const std::string& path, std::int64_t /*position*/) { any = any || stale(path); });
  return any;
}

bool RowSurvey::MayShowValues(const TableMetadata& table, const DataFile& file) const {
  const auto copies_value = [](const iceberg::PartitionField& field) {
    return field.transform.kind == iceberg::TransformKind::kIdentity ||
           field.transform.kind == iceberg::TransformKind::kTruncate;
  };
  const auto bounded = [](const iceberg::ColumnMetrics& column) {
    return column.lower_bound || column.upper_bound;
  };
  return std::ranges::any_of(table.SpecById(file.spec_id).fields, copies_value) ||
         std::ranges::any_of(file.metrics, bounded);
}

bool RowSurvey::IsTellingRemnant(const TableMetadata& table, const ManifestEntry& entry) const {
  return FindLive(entry.file.location) == nullptr &&
         (MustGo(entry.file.location) || MayShowValues(table, entry.file));
}

const DataFile* RowSurvey::FindLive(const std::string& location) const {
  const auto file = files_.find(location);
  return file != files_.end() && live_.contains(&file->second) ? &file->second : nullptr;
}

const std::vector<bool>* RowSurvey::RowsOf(const std::string& location) const {
  const auto rows = found_.find(location);
  return rows == found_.end() ? nullptr : &rows->second;
}

std::vector<const DataFile*> RowSurvey::FilesToGo(const iceberg::Snapshot& snapshot) const {
  std::vector<const DataFile*> files;
  for (const ManifestFile& manifest : ManifestsOf(snapshot)) {
    if (!MustGo(manifest)) continue;
    std::ranges::copy_if(manifests_.at(manifest.location).live, std::back_inserter(files),
                         [&](const DataFile* file) { return MustGo(file->location); });
  }
  return files;
}

}  // namespace tarn::upkeep
