#pragma once

#include <string>
#include <vector>

#include "iceberg/table_metadata.h"
#include "query/commands/context.h"

namespace duckdb {
class Expression;
class LogicalOperator;
class SelectStatement;
}  // namespace duckdb

namespace tarn::query {

/// What a materialised view's bound query says about how it can be refreshed.
struct ViewAnalysis {
  struct Scan {
    const iceberg::TableMetadata* table = nullptr;
    std::string name;
    /// Running the query on this table's new rows alone gives what the view lacks.
    bool incremental = false;
  };

  std::vector<Scan> scans;
  /// Changes with the query's meaning: with a view that it reads, or a table's columns.
  std::string fingerprint;
  /// If set, why the result can change while no Iceberg table does.
  std::string unsteady;
  /// For a query that ends by aggregating: by column, the aggregate function that joins an old value with a
  /// new one, or nothing for a key.
  std::vector<std::string> combiners;
};

ViewAnalysis AnalyseView(StatementContext& context, const duckdb::SelectStatement& query);

/// Whether an operator's rows for the union of two inputs at `child` are the union of its rows for each.
bool Distributes(duckdb::LogicalOperator& node, std::size_t child);

/// Whether it can give another value for the same row. DuckDB's own test misses lambdas and the local time.
bool Varies(const duckdb::Expression& expression);

}  // namespace tarn::query
