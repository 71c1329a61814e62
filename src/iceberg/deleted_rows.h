#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "iceberg/scan.h"

namespace tarn::iceberg {

/// Works out which rows of a table's data files are deleted. A delete file that may concern several
/// is read once and stays in memory. Thread-safe. Must not outlive `store` or `table`.
class DeletedRows {
 public:
  DeletedRows(storage::ObjectStore& store, const TableMetadata& table) : store_(store), table_(table) {}

  /// A flag for each physical row of the task's file. Equality deletes make it read their columns there.
  std::vector<bool> Of(const ScanTask& task);

 private:
  struct Contents {
    std::mutex mutex;
    bool loaded = false;
    std::unordered_map<std::string, std::vector<std::int64_t>> positions;  ///< By data file.
    std::unordered_set<std::string> keys;
  };

  const Contents& Load(const DataFile& deletes);

  storage::ObjectStore& store_;
  const TableMetadata& table_;
  std::mutex mutex_;
  std::map<std::string, Contents> files_;
};

}  // namespace tarn::iceberg
