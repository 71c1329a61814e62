#include "upkeep/reachable.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/parallel_reads.h"
#include "iceberg/snapshot_summary.h"
#include "storage/file_names.h"

namespace tarn::upkeep {

using iceberg::ManifestFile;
using iceberg::TableMetadata;

std::vector<std::string> StatisticsFiles(const TableMetadata& table) {
  std::vector<std::string> files;
  const auto json = nlohmann::json::parse(table.other_json, nullptr, /*allow_exceptions=*/false);
  for (const char* key : {"statistics", "partition-statistics"}) {
    if (!json.contains(key)) continue;
    for (const nlohmann::json& entry : json[key]) {
      const auto path = entry.find("statistics-path");
      const auto id = entry.find("snapshot-id");
      if (path == entry.end() || !path->is_string()) continue;
      if (id == entry.end() ||
          std::ranges::any_of(table.snapshots, [&](const auto& s) { return *id == s.id; }))
        files.push_back(table.Resolve(path->get<std::string>()));
    }
  }
  return files;
}

void ForEachSnapshotFile(storage::ObjectStore& store, const TableMetadata& table, const CancelToken* cancel,
                         std::set<std::string>& read, const VisitFile& visit, bool allow_loss) {
  std::mutex mutex;
  const auto found = [&](const std::string& path, std::optional<std::int64_t> size = {}) {
    visit(table.Resolve(path), size);
  };
  const auto read_each = [&](std::size_t count, const std::function<void(std::size_t)>& read_one) {
    iceberg::ReadInParallel(table.location, count, [&](std::size_t i) {
      if (cancel != nullptr) cancel->ThrowIfCancelled();
      try {
        read_one(i);
      } catch (const Error& error) {
        if (!allow_loss || !IsLoss(error)) throw;
      }
    });
  };
  std::vector<ManifestFile> unread;
  read_each(table.snapshots.size(), [&](std::size_t i) {
    const iceberg::Snapshot& snapshot = table.snapshots[i];
    if (const std::string& list = snapshot.manifest_list; !list.empty()) {
      found(list);
      const std::scoped_lock lock(mutex);
      if (!read.insert(table.Resolve(list)).second) return;
    }
    std::vector<ManifestFile> manifests = ReadManifestList(store, table, snapshot);
    RequireTotals(snapshot, manifests);
    const std::scoped_lock lock(mutex);
    for (ManifestFile& manifest : manifests) {
      if (read.insert(table.Resolve(manifest.location)).second) unread.push_back(std::move(manifest));
    }
  });
  read_each(unread.size(), [&](std::size_t i) {
    found(unread[i].location);
    ReadManifest(store, table, unread[i], iceberg::MetricsChoice::None(), [&](const auto& entry) {
      if (entry.status != iceberg::EntryStatus::kDeleted)
        found(entry.file.location, table.SureSize(entry.file));
    });
  });
}

void Reachable::ForEachFile(const TableMetadata& table, std::set<std::string>& read, const VisitFile& visit,
                            bool allow_loss) {
  const auto in_normal_form = [&](const std::string& location, Size size) {
    visit(forms_.Of(location), size);
  };
  ForEachSnapshotFile(store_, table, cancel_, read, in_normal_form, allow_loss);
}

void Reachable::Add(const std::string& location, Size size) {
  if (!catalog::Holds(folder_, location)) return;
  const std::scoped_lock lock(mutex_);
  seen_.try_emplace(FingerprintOf(location), File{.size = size});
}

void Reachable::AddSnapshots(const TableMetadata& table) {
  ForEachFile(table, read_, [&](const std::string& location, Size size) {
    if (catalog::Holds(folder_, location)) return Add(location, size);
    const std::scoped_lock lock(mutex_);
    names_elsewhere_.insert(FingerprintOf(storage::FileName(location)));
  });
}

void Reachable::AddMetadataFiles(const iceberg::TableVersion& version) {
  const TableMetadata& table = version.metadata;
  Add(forms_.Of(version.metadata_location));
  for (const iceberg::MetadataLogEntry& entry : table.metadata_log)
    Add(forms_.Of(table.Resolve(entry.location)));
  for (const std::string& file : StatisticsFiles(table)) Add(forms_.Of(file));
}

void Reachable::AddVersion(const iceberg::TableVersion& version) {
  AddMetadataFiles(version);
  AddSnapshots(version.metadata);
}

void Reachable::AddWhatRemains(const iceberg::TableVersion& version) {
  AddMetadataFiles(version);
  std::set<std::string> read;
  ForEachFile(
      version.metadata, read, [&](const std::string& location, Size) { Add(location); }, /*allow_loss=*/true);
}

bool Reachable::Contains(const std::string& location) const {
  return seen_.contains(FingerprintOf(location)) ||
         names_elsewhere_.contains(FingerprintOf(storage::FileName(location)));
}

bool Reachable::See(const std::string& location, std::int64_t size) {
  const auto found = seen_.find(FingerprintOf(location));
  if (found == seen_.end()) return false;
  if (found->second.size.value_or(size) != size)
    throw Error(ErrorCode::kCorrupt,
                "the table's file '" + location + "' is not of the size that its manifest gives");
  found->second.seen = true;
  return true;
}

void Reachable::RequireAllSeen(const TableMetadata& table) {
  if (std::ranges::all_of(seen_, [](const auto& file) { return file.second.seen; })) return;
  std::set<std::string> read;
  ForEachFile(table, read, [&](const std::string& location, Size) {
    if (!catalog::Holds(folder_, location)) return;
    const auto found = seen_.find(FingerprintOf(location));
    if (found == seen_.end() || !found->second.seen)
      throw Error(ErrorCode::kCorrupt, "the table's file '" + location + "' is missing");
  });
}

}  // namespace tarn::upkeep
