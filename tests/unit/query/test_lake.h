#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "catalog/warehouse.h"
#include "iceberg/data_file.h"
#include "query/service.h"
#include "query/session.h"
#include "support/temp_dir.h"

namespace duckdb {
class Connection;
class DuckDB;
}  // namespace duckdb

namespace tarn::testing {

using Lines = std::vector<std::string>;

/// Collects each row as its columns' texts, joined by " | ".
struct LineSink : query::ResultSink {
  void Begin(const query::ResultHeader& /*header*/) override {}
  void Row(const query::Value& row) override;
  void End() override {}

  Lines lines;
};

/// Hourly tables whose files a plain DuckDB writes. That DuckDB keeps the same rows in tables of its own, as
/// an oracle that knows nothing of Iceberg.
class TestLake {
 public:
  explicit TestLake(query::Options options = {});
  ~TestLake();

  /// Adds one file an hour in one commit. A new table takes the columns of `select`, which starts with `ts`.
  void Append(const std::string& table, const std::string& select);
  /// Gives the table a new schema, and runs `oracle_sql` to do the same to the oracle.
  void Evolve(const std::string& table, const std::function<void(iceberg::Schema&)>& change,
              const std::string& oracle_sql);

  /// Leaves the statistics in `stats`.
  Lines Run(const std::string& sql);
  Lines RunOnOracle(const std::string& sql);

  /// The rows of any query, as sorted text, from both.
  void ExpectOracleAgrees(const std::string& select);

  query::Session& session() { return session_; }
  const std::filesystem::path& folder() const { return dir_.path(); }
  std::vector<std::string> DataFiles() const;

  query::Stats stats;

 private:
  iceberg::DataFile WriteHour(const iceberg::TableMetadata& table, std::int64_t hour);

  TempDir dir_;
  catalog::Warehouse warehouse_;
  query::Service service_;
  query::Session session_;
  std::unique_ptr<duckdb::DuckDB> oracle_database_;
  std::unique_ptr<duckdb::Connection> oracle_;
};

}  // namespace tarn::testing
