#include "upkeep/stray_versions.h"

#include <optional>
#include <utility>

#include "iceberg/metadata_file.h"
#include "upkeep/reachable.h"

namespace tarn::upkeep {
namespace {

using iceberg::MetadataLogEntry;
using iceberg::TableMetadata;

class StrayFinder {
 public:
  StrayFinder(storage::ObjectStore& store, NormalForms& forms, const iceberg::TableVersion& current,
              std::set<std::string> listed, const CancelToken* cancel)
      : store_(store),
        forms_(forms),
        table_(current.metadata),
        cancel_(cancel),
        unexplained_(std::move(listed)),
        since_ms_(table_.last_updated_ms) {
    AddToLine(forms_.Of(current.metadata_location));
    FollowLogs();
  }

  std::vector<StrayVersion> Find() {
    std::vector<StrayVersion> strays;
    for (const std::string& location : unexplained_) {
      const std::optional<TableMetadata> other = Read(location);
      if (!other) continue;
      // Format version 1 may have no UUID.
      if (!other->uuid.empty() && other->uuid != table_.uuid) {
        // One without snapshots names no file, and is what a lost race to create the table leaves.
        if (!other->snapshots.empty()) strays.push_back({location, "another table's metadata"});
      } else if (!other->metadata_log.empty() && IsOffTheLine(other->metadata_log.back())) {
        strays.push_back({location, "a later version of the table that the catalog does not know"});
      }
    }
    return strays;
  }

 private:
  std::string LocationOf(const MetadataLogEntry& entry) { return forms_.Of(table_.Resolve(entry.location)); }

  bool IsOffTheLine(const MetadataLogEntry& entry) {
    return entry.timestamp_ms > since_ms_ && !line_.contains(LocationOf(entry));
  }

  void AddToLine(std::string location) {
    unexplained_.erase(location);
    line_.insert(std::move(location));
  }

  /// The oldest version in each log names those before it, so few of the table's own files are read.
  void FollowLogs() {
    for (std::vector<MetadataLogEntry> log = table_.metadata_log; !log.empty();) {
      const std::string oldest = LocationOf(log.front());
      const bool listed = unexplained_.contains(oldest);
      since_ms_ = log.front().timestamp_ms;
      for (const MetadataLogEntry& entry : log) AddToLine(LocationOf(entry));
      if (!listed || unexplained_.empty()) return;
      log = Read(oldest).value_or(TableMetadata()).metadata_log;
    }
  }

  /// One that is damaged, or has been removed since the listing, shows nothing.
  std::optional<TableMetadata> Read(const std::string& location) {
    if (cancel_ != nullptr) cancel_->ThrowIfCancelled();
    try {
      return iceberg::ReadTableVersion(store_, location).metadata;
    } catch (const Error& error) {
      if (!IsLoss(error)) throw;
      return std::nullopt;
    }
  }

  storage::ObjectStore& store_;
  NormalForms& forms_;
  const TableMetadata& table_;
  const CancelToken* cancel_;
  std::set<std::string> unexplained_;
  std::set<std::string> line_;  ///< Every version that the catalog has had since `since_ms_`.
  std::int64_t since_ms_;
};

}  // namespace

bool IsMetadataFile(std::string_view location) {
  return location.ends_with(".metadata.json") || location.ends_with(".metadata.json.gz");
}

std::vector<StrayVersion> FindStrayVersions(storage::ObjectStore& store, NormalForms& forms,
                                            const iceberg::TableVersion& current,
                                            std::set<std::string> listed, const CancelToken* cancel) {
  return StrayFinder(store, forms, current, std::move(listed), cancel).Find();
}

}  // namespace tarn::upkeep
