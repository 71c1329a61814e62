#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/cancel.h"
#include "iceberg/table_metadata.h"
#include "upkeep/locations.h"

namespace tarn::upkeep {

/// Whether a file is gone or damaged, rather than out of reach for now.
inline bool IsLoss(const Error& error) {
  return error.code() == ErrorCode::kNotFound || error.code() == ErrorCode::kCorrupt;
}

/// The statistics files of the snapshots that `table` has.
std::vector<std::string> StatisticsFiles(const iceberg::TableMetadata& table);

using VisitFile = std::function<void(const std::string& location, std::optional<std::int64_t> size)>;

/// Visits, from several threads, each snapshot's manifest list, manifests, and data and delete files; some
/// more than once. It skips the lists and manifests that are in `read`, and adds the others. It throws if one
/// of those cannot be read, unless it is lost and `allow_loss` is set.
void ForEachSnapshotFile(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                         const CancelToken* cancel, std::set<std::string>& read, const VisitFile& visit,
                         bool allow_loss = false);

/// The files within one folder that some versions of some tables refer to. It only grows, and reads each
/// manifest once. Locations that it is asked about are in normal form.
class Reachable {
 public:
  Reachable(storage::ObjectStore& store, NormalForms& forms, std::string folder, const CancelToken* cancel)
      : store_(store), forms_(forms), folder_(std::move(folder)), cancel_(cancel) {}

  /// Every snapshot's manifest list, manifests, and data and delete files. Throws if one of the first two
  /// kinds cannot be read.
  void AddSnapshots(const iceberg::TableMetadata& table);
  /// Those, its statistics, and its present and remembered metadata files.
  void AddVersion(const iceberg::TableVersion& version);
  /// The same, but passes over lists and manifests that are lost, for a table whose own writer may have
  /// expired snapshots since it was registered.
  void AddWhatRemains(const iceberg::TableVersion& version);

  /// Also true if a snapshot has a file of that name outside the folder. It may be this very file, by a mount
  /// or by the path at which the folder once was.
  bool Contains(const std::string& location) const;
  /// Whether a file has been added at just this location. If so, notes that it is there, or throws kCorrupt
  /// if it should have another size.
  bool See(const std::string& location, std::int64_t size);
  /// Throws kCorrupt, naming a file, unless See() has had every one. Only `table`'s snapshots were added.
  void RequireAllSeen(const iceberg::TableMetadata& table);

 private:
  using Size = std::optional<std::int64_t>;
  struct File {
    Size size;
    bool seen = false;
  };

  /// ForEachSnapshotFile(), in normal form.
  void ForEachFile(const iceberg::TableMetadata& table, std::set<std::string>& read, const VisitFile& visit,
                   bool allow_loss = false);
  void Add(const std::string& location, Size size = {});
  void AddMetadataFiles(const iceberg::TableVersion& version);

  storage::ObjectStore& store_;
  NormalForms& forms_;
  std::string folder_;
  const CancelToken* cancel_;
  std::set<std::string> read_;
  std::mutex mutex_;
  std::unordered_map<Fingerprint, File> seen_;
  std::unordered_set<Fingerprint> names_elsewhere_;
};

}  // namespace tarn::upkeep
