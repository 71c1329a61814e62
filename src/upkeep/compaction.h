#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "catalog/warehouse.h"
#include "iceberg/predicate.h"
#include "iceberg/scan.h"

namespace tarn::engine {
class Database;
}

namespace tarn::upkeep {

enum class Layout : std::uint8_t { kBinPack, kSort, kZOrder };

struct SortColumn {
  std::vector<std::string> path;
  bool descending = false;
  bool nulls_first = false;
};

struct CompactionRequest {
  catalog::TableName table;
  Layout layout = Layout::kBinPack;
  std::vector<SortColumn> columns;  ///< For kSort and kZOrder.
  /// Only files that may hold a row matching this are rewritten, each of them whole.
  iceberg::Predicate filter;
  /// If set, only the files that it accepts are rewritten.
  std::function<bool(const iceberg::ScanTask&)> eligible;
  const CancelToken* cancel = nullptr;
};

struct CompactionReport {
  std::int64_t partitions = 0;
  std::int64_t files_removed = 0;
  std::int64_t files_added = 0;
  std::int64_t delete_files_folded = 0;
  std::int64_t files_total = 0;  ///< The table's data files at the start.
  std::int64_t bytes_read = 0;
  /// Left as they were, because other writers changed them during each attempt.
  std::int64_t partitions_skipped = 0;
};

/// Groups files by partition, oldest first within each. Those of earlier partition specs come before the
/// rest, in groups of their own, which may span partitions.
std::vector<std::vector<iceberg::ScanTask>> ByPartition(const iceberg::TableMetadata& table,
                                                        std::vector<iceberg::ScanTask> tasks);

/// Such groups of the files that bin-packing would rewrite.
std::vector<std::vector<iceberg::ScanTask>> PlanBinPacking(const iceberg::TableMetadata& table,
                                                           std::vector<iceberg::ScanTask> tasks);

/// Rewrites files, partition by partition, and commits as it goes. It changes no row, and is safe beside
/// other writers.
CompactionReport Compact(const catalog::Warehouse& warehouse, engine::Database& database,
                         const CompactionRequest& request);

}  // namespace tarn::upkeep
