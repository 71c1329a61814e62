#pragma once

#include <duckdb/planner/table_filter.hpp>
#include <vector>

#include "engine/scan_terms.h"
#include "index/fields.h"
#include "index/lookup.h"

namespace tarn::engine {

/// Turns DuckDB's conditions into probes of a table's indicator index. A probe holds for every row that the
/// condition accepts, and maybe for more. Where the index is no help, it is a kAnd of nothing.
class ProbeMaker {
 public:
  explicit ProbeMaker(const iceberg::TableMetadata& table);

  index::Probe Of(const duckdb::Expression& condition, const ScanTerms& terms) const;
  /// For a filter on one column, such as the keys of a join's other side.
  index::Probe Of(const duckdb::TableFilter& filter, const iceberg::Field& column) const;

 private:
  std::vector<index::IndicatorField> fields_;
};

/// Adds `probe` to some that must all hold, but for the parts that they imply.
void Narrow(std::vector<index::Probe>& conjunction, index::Probe probe);

}  // namespace tarn::engine
