#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/time_range.h"
#include "catalog/catalog.h"
#include "iceberg/scan.h"

namespace duckdb {
class DataChunk;
}
namespace tarn::query {
class StatementContext;
}

namespace tarn::detect {

using tarn::TimeRange;

/// Some of a table's files, which need not be in its present snapshot.
struct FileChoice {
  iceberg::TableMetadata table;
  std::vector<iceberg::ScanTask> tasks;
  /// By a file's location, the rows to leave out, in place of what its delete files say.
  std::unordered_map<std::string, std::vector<bool>> left_out;
};

struct Rows {
  catalog::TableName table;
  TimeRange range;
  /// Null for the table as the statement sees it.
  const FileChoice* files = nullptr;
};

/// Runs `SELECT columns FROM rows WHERE condition`, in DuckDB's dialect and under the caller's grants.
void ScanRows(query::StatementContext& context, const Rows& rows, const std::string& columns,
              const std::string& condition, const std::function<void(duckdb::DataChunk&)>& visit);

}  // namespace tarn::detect
