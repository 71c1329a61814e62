#include "query/service.h"

#include "catalog/warehouse.h"
#include "engine/database.h"
#include "engine/errors.h"
#include "engine/write_functions.h"
#include "query/access/functions.h"
#include "query/access/governed_table.h"
#include "query/access/ingest_hash.h"
#include "query/athena/functions.h"
#include "query/lake_catalog.h"
#include "query/ocsf/view.h"
#include "query/search/functions.h"
#include "query/trino/rows.h"
#include "storage/metadata_cache.h"

namespace tarn::query {
namespace {

void AddFunctions(duckdb::Connection& setup) {
  RestrictFunctions(setup);
  engine::AddWriteFunctions(setup);
  AddAthenaFunctions(setup);
  AddCallerFunctions(setup);
  AddIngestHash(setup);
  search::AddSearchFunctions(setup);
  trino::AddRowsFunction(setup);
  ExpandGovernedScans(*setup.context->db);
  ocsf::ExpandViews(*setup.context->db);
}

std::shared_ptr<engine::Database> StartEngine(const Options& options, std::size_t memory) {
  auto database =
      std::make_shared<engine::Database>(engine::DatabaseOptions{.memory = memory,
                                                                 .threads = options.threads,
                                                                 .scratch_folder = options.scratch_folder,
                                                                 .prepare = AddFunctions,
                                                                 .limits = options.limits});
  engine::CallDuckDb([&] { AttachLake(*database); });
  return database;
}

}  // namespace

Service::Service(Options options, LakeAccess lake)
    : options_(std::move(options)),
      lake_(std::move(lake)),
      database_(StartEngine(options_, options_.memory)) {}

Service::~Service() = default;

std::shared_ptr<engine::Database> Service::DatabaseFor(const std::string& workgroup, std::size_t memory) {
  if (memory == 0) return database_;
  if (options_.memory != 0) memory = std::min(memory, options_.memory);
  const std::scoped_lock lock(mutex_);
  auto& [limit, database] = by_workgroup_[workgroup];
  if (limit != memory) database = StartEngine(options_, memory);
  limit = memory;
  return database;
}

storage::ObjectStore& Service::CachedStoreOf(const catalog::Warehouse& warehouse) {
  std::call_once(cache_made_,
                 [&] { cached_store_ = storage::CacheMetadata(warehouse.store(), options_.metadata_cache); });
  return *cached_store_;
}

}  // namespace tarn::query
