#include "lake/backup/holdings.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "catalog/locations.h"
#include "catalog/raw_zone.h"
#include "index/maintenance.h"
#include "ingest/push/raw_zone.h"
#include "lake/config.h"
#include "upkeep/neighbours.h"
#include "upkeep/reachable.h"

namespace tarn::lake::backup {
namespace {

namespace fs = std::filesystem;

Holding Hold(const storage::ObjectStore& store, const std::string& location,
             const storage::WriteOptions& options) {
  // A file on disk is from before its database asked for what only a bucket can do.
  return {.location = store.Resolve(location),
          .options = storage::IsRemote(location) ? options : storage::WriteOptions()};
}

std::string VersionOf(const storage::ObjectInfo& file) {
  return fmt::format("{} {}", file.size, file.modified);
}

std::vector<Holding> ListIndex(storage::ObjectStore& store, const iceberg::TableMetadata& table) {
  std::vector<Holding> files;
  store.Walk(index::FolderOf(table), [&](const storage::ObjectInfo& file) {
    if (index::IsIndexObject(file.location))
      files.emplace_back(Hold(store, file.location, table.write_options)).needed = false;
  });
  return files;
}

std::vector<Holding> ListSnapshots(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                                   const CancelToken* cancel) {
  std::mutex mutex;
  std::map<std::string, std::string> versions;
  std::set<std::string> read;
  upkeep::ForEachSnapshotFile(store, table, cancel, read, [&](const std::string& location, auto size) {
    const std::scoped_lock lock(mutex);
    versions.try_emplace(location, size ? std::to_string(*size) : "");
  });
  std::vector<Holding> files;
  for (const auto& [location, version] : versions)
    files.emplace_back(Hold(store, location, table.write_options)).version = version;
  for (const std::string& location : upkeep::StatisticsFiles(table))
    files.emplace_back(Hold(store, location, table.write_options)).needed = false;
  return files;
}

/// A file's source is the first folder below the zone.
bool WasCommitted(const catalog::Warehouse& warehouse, std::string_view below_zone, const std::string& id) {
  const auto table =
      warehouse.catalog().FindTable({"logs", std::string(below_zone.substr(0, below_zone.find('/')))});
  return table && ingest::HasTrail(warehouse.catalog(), table->uuid, id);
}

}  // namespace

std::vector<std::string> OwnFolders(const catalog::Warehouse& warehouse) {
  std::vector<std::string> folders = catalog::AllRawZones(warehouse);
  for (const catalog::TableRecord& table : upkeep::AllTables(warehouse.catalog())) {
    if (table.managed()) folders.push_back(warehouse.Locate(table.location));
  }
  return folders;
}

void ListTableFiles(const catalog::Warehouse& warehouse, const CancelToken* cancel,
                    const TakeHoldings& take) {
  storage::ObjectStore& store = warehouse.store();
  std::vector<iceberg::TableMetadata> tables;
  std::vector<Holding> metadata_files;
  for (const catalog::TableRecord& record : upkeep::AllTables(warehouse.catalog())) {
    if (!record.managed()) continue;
    tables.push_back(warehouse.Load(record.name).value().metadata);
    metadata_files.push_back(Hold(store, record.metadata_location, tables.back().write_options));
  }
  take(metadata_files);
  for (const iceberg::TableMetadata& table : tables) take(ListIndex(store, table));
  for (const iceberg::TableMetadata& table : tables) take(ListSnapshots(store, table, cancel));
}

std::vector<Holding> ListRawFiles(const catalog::Warehouse& warehouse, Micros began) {
  const storage::WriteOptions options = warehouse.WriteOptionsOf("logs");
  std::vector<Holding> files;
  for (const std::string& zone : catalog::AllRawZones(warehouse)) {
    warehouse.store().Walk(zone, [&](const storage::ObjectInfo& file) {
      const std::optional<std::string> trail_of = ingest::RawFileOfTrail(file.location);
      const auto name =
          trail_of ? ingest::RawFileName::OfId(*trail_of) : ingest::RawFileName::Parse(file.location);
      if (!name) return;
      // Or a replay would store events that a checkpoint has their sender send again.
      if (name->time >= began && !WasCommitted(warehouse, file.location.substr(zone.size() + 1), name->Id()))
        return;
      Holding& holding = files.emplace_back(Hold(warehouse.store(), file.location, options));
      holding.version = VersionOf(file);
      holding.needed = false;
    });
  }
  return files;
}

std::vector<Holding> ListUsersFiles(const catalog::Warehouse& warehouse, const fs::path& folder,
                                    std::vector<std::string> left_out) {
  storage::ObjectStore& store = warehouse.store();
  std::ranges::move(OwnFolders(warehouse), std::back_inserter(left_out));
  for (const char* name : {"warehouse", "tmp"}) left_out.push_back(folder / name);
  // A symbolic link may lead to any of them.
  for (std::string& other : left_out) other = catalog::RealLocation(other);
  const auto is_left_out = [&](const std::string& path) {
    const std::string real = catalog::RealLocation(path);
    return real.starts_with((folder / kCatalogFile).native()) ||
           std::ranges::any_of(left_out,
                               [&](const std::string& other) { return catalog::Holds(other, real); });
  };
  std::vector<Holding> files;
  for (const fs::directory_entry& child : fs::directory_iterator(folder)) {
    if (is_left_out(child.path())) continue;
    std::vector<storage::ObjectInfo> found = store.List(child.path());
    if (child.is_regular_file()) found.push_back(store.Stat(child.path()).value());
    for (const storage::ObjectInfo& file : found) {
      if (is_left_out(file.location)) continue;
      files.push_back({.location = file.location,
                       .version = VersionOf(file),
                       .needed = false,
                       .permissions = S_IFREG | static_cast<int>(fs::status(file.location).permissions() &
                                                                 fs::perms::all)});
    }
  }
  return files;
}

}  // namespace tarn::lake::backup
