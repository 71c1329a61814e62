#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "base/time.h"
#include "iceberg/scan.h"

namespace tarn::upkeep {

/// The compaction that is due without anyone asking for it.
struct DuePacking {
  std::vector<std::vector<iceberg::ScanTask>> groups;
  /// The files that OPTIMIZE might rewrite, but that had better wait.
  std::unordered_set<std::string> held_back;
};

/// In a partition that is still being filled, a file waits until the smaller ones together have as many rows.
/// So a row is rewritten only a few times, however often upkeep runs.
DuePacking FindDuePacking(const iceberg::TableMetadata& table, std::vector<iceberg::ScanTask> tasks,
                          Micros now);

/// Every data file of the current snapshot.
std::vector<iceberg::ScanTask> CurrentFiles(storage::ObjectStore& store, const iceberg::TableMetadata& table);

std::int64_t TargetFileSize(const iceberg::TableMetadata& table);

}  // namespace tarn::upkeep
