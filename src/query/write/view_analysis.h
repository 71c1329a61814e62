#pragma once

#include <string>
#include <vector>

#include "iceberg/table_metadata.h"
#include "query/commands/context.h"

namespace duckdb {
class SelectStatement;
}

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

}  // namespace tarn::query
