#pragma once

#include <cstddef>
#include <duckdb/function/table_function.hpp>
#include <duckdb/main/connection.hpp>
#include <duckdb/main/database.hpp>
#include <filesystem>
#include <functional>
#include <memory>

#include "base/limits.h"

namespace tarn::engine {

struct DatabaseOptions {
  std::size_t memory = 0;   ///< 0 is DuckDB's default, 80% of the machine's.
  std::size_t threads = 0;  ///< 0 is one a core.
  /// Must exist. A query that outgrows `memory` spills to a folder of this database's own inside it.
  std::filesystem::path scratch_folder = std::filesystem::temp_directory_path();
  /// Adds functions and settings, before the settings are locked.
  std::function<void(duckdb::Connection&)> prepare;
  Limits limits;
};

/// A DuckDB in UTC whose SQL can reach no file, network address, extension or setting, and only the table
/// functions on a list. Which kinds of statement may run is the caller's to decide. Thread-safe.
class Database {
 public:
  explicit Database(const DatabaseOptions& options);

  duckdb::DatabaseInstance& instance() const { return *duckdb_->instance; }

  /// The connection has a StatementIo, and must not outlive the database.
  std::unique_ptr<duckdb::Connection> Connect() const;
  /// For queries that name only functions, and so need no lake.
  std::unique_ptr<duckdb::Connection> ConnectWithoutLake() const;

 private:
  std::unique_ptr<duckdb::DuckDB> duckdb_;
  duckdb::TableFunction parquet_scan_;
  Limits limits_;
};

/// Those of the database that the connection is to.
const Limits& LimitsOf(duckdb::ClientContext& context);

/// Runs SQL of our own that returns nothing of interest.
void Execute(duckdb::Connection& connection, const std::string& sql);

}  // namespace tarn::engine
