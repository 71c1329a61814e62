#include "engine/database.h"

#include <algorithm>
#include <array>
#include <duckdb/catalog/catalog.hpp>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_search_path.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/client_data.hpp>
#include <duckdb/main/config.hpp>
#include <string_view>

#include "base/cores.h"
#include "base/uuid.h"
#include "engine/early_filters.h"
#include "engine/errors.h"
#include "engine/file_system.h"
#include "engine/flat_scans.h"
#include "engine/isolated_try.h"
#include "engine/join_keys.h"
#include "engine/once_per_value.h"
#include "engine/optimiser_faults.h"
#include "engine/statement_io.h"
#include "engine/subtotal_step.h"

namespace tarn::engine {
namespace {

// The duckdb_* functions are what information_schema is made of.
constexpr auto kAllowedTableFunctions = std::to_array<std::string_view>({
    "duckdb_columns",
    "duckdb_constraints",
    "duckdb_databases",
    "duckdb_functions",
    "duckdb_keywords",
    "duckdb_schemas",
    "duckdb_tables",
    "duckdb_types",
    "duckdb_views",
    "generate_series",
    "json_each",
    "json_tree",
    "pg_timezone_names",
    "range",
    "repeat",
    "unnest",
});

// information_schema.columns binds each of DuckDB's own views, so what they use may bind, but not run.
constexpr auto kBindOnlyTableFunctions = std::to_array<std::string_view>({
    "duckdb_dependencies",
    "duckdb_indexes",
    "duckdb_log_contexts",
    "duckdb_logs",
    "duckdb_prepared_statements",
    "duckdb_sequences",
    "duckdb_settings",
});

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> RefuseToRun(duckdb::ClientContext& /*context*/,
                                                                 duckdb::TableFunctionInitInput& /*input*/) {
  ThrowThroughDuckDb(Error(ErrorCode::kPermissionDenied, "this view of DuckDB's internals is not allowed",
                           Hint{"information_schema describes the lake"}));
}

duckdb::unique_ptr<duckdb::FunctionData> RefuseTableFunction(duckdb::ClientContext& /*context*/,
                                                             duckdb::TableFunctionBindInput& input,
                                                             duckdb::vector<duckdb::LogicalType>& /*types*/,
                                                             duckdb::vector<std::string>& /*names*/) {
  ThrowThroughDuckDb(Error(ErrorCode::kPermissionDenied,
                           "the table function " + input.table_function.name + "() is not allowed",
                           Hint{"SQL reads only the lake's tables; load files with `tarn ingest`"}));
}

/// Disarms the functions themselves, so that no syntax, macro or view is a way around the list.
void DisarmTableFunctions(duckdb::ClientContext& context, duckdb::SchemaCatalogEntry& schema) {
  const auto disarm = [](duckdb::CatalogEntry& entry) {
    if (entry.type != duckdb::CatalogType::TABLE_FUNCTION_ENTRY) return;
    if (std::ranges::find(kAllowedTableFunctions, entry.name) != kAllowedTableFunctions.end()) return;
    for (auto& function : entry.Cast<duckdb::TableFunctionCatalogEntry>().functions.functions) {
      function.init_global = RefuseToRun;
      if (std::ranges::count(kBindOnlyTableFunctions, entry.name) != 0) continue;
      function.bind = RefuseTableFunction;
      // DuckDB looks for this before it binds.
      if (function.in_out_function == nullptr)
        function.function = [](duckdb::ClientContext&, duckdb::TableFunctionInput&, duckdb::DataChunk&) {};
      function.bind_replace = nullptr;
      function.bind_operator = nullptr;
    }
  };
  schema.Scan(context, duckdb::CatalogType::TABLE_FUNCTION_ENTRY, disarm);
}

std::unique_ptr<duckdb::DuckDB> Start(const DatabaseOptions& options) {
  duckdb::DBConfig config;
  if (options.memory != 0) config.options.maximum_memory = options.memory;
  // DuckDB heeds a container's quota, but not the cores that the process is confined to.
  const std::size_t cores = std::min<std::size_t>(
      UsableCores(), duckdb::DBConfig::GetSystemMaxThreads(*duckdb::FileSystem::CreateLocal()));
  config.options.maximum_threads = options.threads != 0 ? options.threads : cores;
  // DuckDB gives its spill files the same names in every process.
  config.options.temporary_directory = options.scratch_folder / ("sql-" + NewUuid());
  for (const char* setting : {"autoinstall_known_extensions", "autoload_known_extensions",
                              "allow_community_extensions", "allow_persistent_secrets"}) {
    config.SetOptionByName(setting, duckdb::Value::BOOLEAN(false));
  }
  // It stores nothing that an internal error could damage, so one query's must not end every session.
  config.SetOptionByName("disable_database_invalidation", duckdb::Value::BOOLEAN(true));
  config.SetOptionByName("dynamic_or_filter_threshold", duckdb::Value::UBIGINT(kMostJoinKeys));
  return std::make_unique<duckdb::DuckDB>(nullptr, &config);
}

struct ConnectionLimits final : duckdb::ClientContextState {
  static constexpr const char* kKey = "tarn_limits";
  explicit ConnectionLimits(const Limits& given) : limits(given) {}
  Limits limits;
};

}  // namespace

Database::Database(const DatabaseOptions& options) : limits_(options.limits) {
  CallDuckDb([&] {
    duckdb_ = Start(options);
    instance().GetFileSystem().RegisterSubSystem(MakeFileSystem());
    // These would turn FROM 'file.csv' into a scan of that file.
    instance().config.replacement_scans.clear();

    duckdb::Connection setup(*duckdb_);
    duckdb::ClientContext& context = *setup.context;
    context.RunFunctionInTransaction([&] {
      auto& system = duckdb::Catalog::GetSystemCatalog(context);
      parquet_scan_ =
          system.GetEntry<duckdb::TableFunctionCatalogEntry>(context, DEFAULT_SCHEMA, "parquet_scan")
              .functions.GetFunctionByArguments(context, {duckdb::LogicalType::VARCHAR});
      DisarmTableFunctions(context, system.GetSchema(context, DEFAULT_SCHEMA));
    });
    if (options.prepare) options.prepare(setup);
    FlattenScans(instance());
    IsolateTries(instance());
    AvoidOptimiserFaults(instance());
    ConfineEarlyFilters(instance());
    PruneByJoinKeys(instance());
    TestOncePerValue(instance());
    SubtotalBeforeGrouping(instance());
    // Without the file cache, a statement's count of bytes does not depend on those before it.
    Execute(setup, std::string("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian';"
                               "SET enable_external_file_cache = false; SET allowed_directories = ['") +
                       kScheme + "']; SET enable_external_access = false; SET lock_configuration = true");
  });
}

std::unique_ptr<duckdb::Connection> Database::Connect() const {
  auto connection = std::make_unique<duckdb::Connection>(*duckdb_);
  connection->context->registered_state->Insert(StatementIo::kKey,
                                                duckdb::make_shared_ptr<StatementIo>(parquet_scan_));
  connection->context->registered_state->GetOrCreate<ConnectionLimits>(ConnectionLimits::kKey, limits_);
  return connection;
}

std::unique_ptr<duckdb::Connection> Database::ConnectWithoutLake() const {
  auto connection = Connect();
  // DuckDB needs some catalog to look in first.
  duckdb::ClientContext& context = *connection->context;
  duckdb::ClientData::Get(context).catalog_search_path = duckdb::make_uniq<duckdb::CatalogSearchPath>(
      context, duckdb::vector<duckdb::CatalogSearchEntry>{{SYSTEM_CATALOG, DEFAULT_SCHEMA}});
  return connection;
}

const Limits& LimitsOf(duckdb::ClientContext& context) {
  return context.registered_state->Get<ConnectionLimits>(ConnectionLimits::kKey)->limits;
}

void Execute(duckdb::Connection& connection, const std::string& sql) {
  const auto result = connection.Query(sql);
  if (result->HasError()) throw FromDuckDb(result->GetErrorObject());
}

}  // namespace tarn::engine
