#pragma once

#include <map>
#include <vector>

#include "iceberg/data_file.h"
#include "iceberg/manifest.h"
#include "iceberg/predicate.h"
#include "iceberg/table_metadata.h"

namespace tarn::iceberg {

/// Decides from metadata alone where no row can match a filter. "Might match" is the answer whenever
/// something is unknown: a missing metric, a column in a list, a transform that we do not know.
/// Thread-safe. Must not outlive `table` or `filter`.
class Pruner {
 public:
  Pruner(const TableMetadata& table, const Predicate& filter);

  /// The columns whose metrics MightMatch() uses, sorted.
  std::vector<int> field_ids() const;

  bool MightMatch(const ManifestFile& manifest) const;
  /// By the file's partition, then by its metrics.
  bool MightMatch(const DataFile& file) const;

 private:
  /// A filter on partition values that every partition with a matching row passes. Its "field ids" are
  /// positions in the partition tuple.
  struct Projection {
    Predicate filter;
    std::vector<Type> types;
  };

  void FindColumns(const TableMetadata& table, const Predicate& predicate);
  Predicate Project(const Predicate& predicate, const PartitionSpec& spec) const;

  const Predicate& filter_;
  std::map<int, const Type*> columns_;
  std::map<int, Projection> projections_;  ///< By spec id.
};

}  // namespace tarn::iceberg
