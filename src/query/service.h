#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/error.h"
#include "base/limits.h"
#include "query/federated/servers.h"

namespace tarn::catalog {
class Warehouse;
}
namespace tarn::engine {
class Database;
}

namespace tarn::storage {
class ObjectStore;
}

namespace tarn::query {

namespace trino {
struct Clusters;
}

/// The `query` section of tarn.yml, and what queries need of the others.
struct Options {
  std::size_t memory = 0;   ///< 0 is 80% of the machine's.
  std::size_t threads = 0;  ///< 0 is one a core.
  std::filesystem::path scratch_folder = std::filesystem::temp_directory_path();
  Limits limits;
  double price_per_terabyte = 5;  ///< Athena's, in dollars.
  FederatedServers servers;
  std::shared_ptr<const trino::Clusters> trino;  ///< Null if tarn.yml names none.
  std::size_t metadata_cache = 64 * kMiB;
};

struct LakeAccess {
  std::string folder;  ///< For messages.
  /// Called before each statement. Null while there is no lake.
  std::function<const catalog::Warehouse*()> find_warehouse;
  /// Called before a statement that creates something where there is no lake yet.
  std::function<void()> create;
};

/// The running SQL engine that a lake's sessions share, with its memory and threads. Thread-safe.
class Service {
 public:
  Service(Options options, LakeAccess lake);
  ~Service();
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  const Options& options() const { return options_; }
  const LakeAccess& lake() const { return lake_; }
  engine::Database& database() const { return *database_; }
  /// DuckDB limits memory by database, so a workgroup with a limit has one of its own. 0 is no such limit.
  std::shared_ptr<engine::Database> DatabaseFor(const std::string& workgroup, std::size_t memory);
  /// The store of the lake's one warehouse, as scans read it. See storage::CacheMetadata().
  storage::ObjectStore& CachedStoreOf(const catalog::Warehouse& warehouse);

 private:
  Options options_;
  LakeAccess lake_;
  std::shared_ptr<engine::Database> database_;
  std::mutex mutex_;
  std::map<std::string, std::pair<std::size_t, std::shared_ptr<engine::Database>>> by_workgroup_;
  std::once_flag cache_made_;
  std::unique_ptr<storage::ObjectStore> cached_store_;
};

inline Error NoLake(const std::string& folder) {
  return {ErrorCode::kNotFound, "there is no lake at " + folder,
          Hint{"name the lake's folder with --lake or TARN_LAKE, or create it with `tarn ingest`"}};
}

}  // namespace tarn::query
