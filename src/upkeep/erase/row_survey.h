#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "iceberg/manifest.h"
#include "upkeep/erase/store.h"

namespace tarn::upkeep {

/// By a file's location, a flag for each of its physical rows. A file with no flagged row is left out.
using FoundRows = std::unordered_map<std::string, std::vector<bool>>;

/// Says which rows of one table are to be erased. This one finds none.
class RowFinder {
 public:
  virtual ~RowFinder() = default;

  /// `files` are data files and equality delete files. Rows that delete files hide count too.
  virtual FoundRows Find(const iceberg::TableMetadata& /*table*/,
                         const std::vector<iceberg::DataFile>& /*files*/) {
    return {};
  }
  /// Durably adds all that was found to the suppression list. It is called before the rows go.
  virtual void Suppress() {}
  /// If there are any, the rows stay, with NULL in these top-level columns.
  virtual std::vector<int> BlankedIds(const iceberg::TableMetadata& /*table*/) const { return {}; }
};

/// Where the rows lie in all the snapshots of a table. Files never change, so each is read once however often
/// the table does. The caller holds a lease.
class RowSurvey {
 public:
  RowSurvey(const Erasure& erasure, RowFinder& finder) : erasure_(erasure), finder_(finder) {}

  /// The other functions answer for the version last given.
  void Update(const iceberg::TableMetadata& table);

  const std::vector<iceberg::ManifestFile>& ManifestsOf(const iceberg::Snapshot& snapshot) const {
    return lists_.at(snapshot.manifest_list);
  }
  /// Null unless some snapshot has it. Without its metrics.
  const iceberg::DataFile* FindLive(const std::string& location) const;
  /// Null if no row of it was found.
  const std::vector<bool>* RowsOf(const std::string& location) const;
  /// Whether it has found rows, or is a position delete file that names such a file or one that is gone.
  bool MustGo(const std::string& location) const {
    return found_.contains(location) || stale_.contains(location);
  }
  /// Whether the entry is all that is left of a file, and may show values that the file had.
  bool IsTellingRemnant(const iceberg::TableMetadata& table, const iceberg::ManifestEntry& entry) const;
  bool MustGo(const iceberg::ManifestFile& manifest) const {
    return manifests_.at(manifest.location).must_go;
  }
  /// The snapshot's data and delete files that must go.
  std::vector<const iceberg::DataFile*> FilesToGo(const iceberg::Snapshot& snapshot) const;

 private:
  struct Manifest {
    std::vector<const iceberg::DataFile*> live;
    /// Locations, and whether each entry may show values.
    std::vector<std::pair<std::string, bool>> deleted;
    bool must_go = false;
  };

  void Read(const iceberg::TableMetadata& table, const std::vector<const iceberg::ManifestFile*>& manifests);
  void Examine(const iceberg::TableMetadata& table, const std::vector<const iceberg::DataFile*>& files);
  bool IsStale(const iceberg::TableMetadata& table, const iceberg::DataFile& positions) const;
  bool MayShowValues(const iceberg::TableMetadata& table, const iceberg::DataFile& file) const;

  const Erasure& erasure_;
  RowFinder& finder_;
  std::map<std::string, std::vector<iceberg::ManifestFile>> lists_;
  std::unordered_map<std::string, Manifest> manifests_;
  std::unordered_map<std::string, iceberg::DataFile> files_;
  std::unordered_set<const iceberg::DataFile*> live_;
  std::unordered_set<const iceberg::DataFile*> examined_;
  FoundRows found_;
  std::unordered_set<std::string> stale_;
};

}  // namespace tarn::upkeep
