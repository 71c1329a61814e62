#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/warehouse.h"
#include "ingest/pipeline/witness.h"

// A raw file's trail says what became of each of its records, by hashes alone. It lies beside the file, as
// ID.rows or ID.RANDOM.rows. The table's ledger names each version in the commit that makes it true, so a
// kill or a rollback leaves the trail and the table in step.
namespace tarn::ingest {

struct TrailEntry {
  Micros ts = 0;
  std::uint64_t record = 0;
  Fate fate = kLeftOut;
};

struct Trail {
  std::string raw_id;
  std::string folder;
  /// How many the ledger has.
  std::int64_t versions = 0;
  std::vector<TrailEntry> entries;
};

/// The id of the raw file, if this is the location of a trail.
std::optional<std::string> RawFileOfTrail(std::string_view location);

/// Whether the table's ledger has the commit of that raw file.
bool HasTrail(catalog::Catalog& catalog, const std::string& table_uuid, const std::string& raw_id);

/// The present version, unless the table has none, or its file is gone. Throws kCorrupt.
std::optional<Trail> FindTrail(const catalog::Warehouse& warehouse, const std::string& table_uuid,
                               const std::string& raw_id);

/// Durably writes the trail's next version as the file `stem`.rows. The commit of `ledger` fails if another
/// was first.
void WriteTrail(storage::ObjectStore& store, Trail trail, const std::string& stem,
                const storage::WriteOptions& options, catalog::LedgerUpdate& ledger);
std::string TrailLocation(const std::string& folder, const std::string& stem);

/// Rewrites a trail with only the entries of these records.
void PruneTrail(storage::ObjectStore& store, const std::string& location,
                const storage::WriteOptions& options, const std::vector<std::string_view>& records);

/// The files that one commit puts in the raw zone. It removes them when it is destroyed, unless told to keep
/// them.
class RawZoneFiles {
 public:
  explicit RawZoneFiles(storage::ObjectStore& store) : store_(store) {}
  ~RawZoneFiles();
  RawZoneFiles(const RawZoneFiles&) = delete;
  RawZoneFiles& operator=(const RawZoneFiles&) = delete;

  void Add(std::string location) { locations_.push_back(std::move(location)); }
  /// WriteTrail() under a new name.
  void AddTrail(Trail trail, const storage::WriteOptions& options, catalog::LedgerUpdate& ledger);
  /// Runs `commit`, which returns whether it was made. The files also stay if it may have been.
  bool KeepIf(const std::function<bool()>& commit);

 private:
  storage::ObjectStore& store_;
  std::vector<std::string> locations_;
  bool kept_ = false;
};

}  // namespace tarn::ingest
