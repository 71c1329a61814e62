#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "iceberg/scan.h"

namespace duckdb {
class ClientContext;
}

namespace tarn::engine {

/// The table function that scans the ChosenFiles' table.
inline constexpr const char* kChosenFilesScan = "tarn_chosen_files";

/// While it lives, the connection's scans of `table` read just these files, in this order.
class ChosenFiles {
 public:
  ChosenFiles(duckdb::ClientContext& context, const iceberg::TableMetadata& metadata,
              std::vector<iceberg::ScanTask> chosen);
  /// Ends the connection's running query, which may still be reading them.
  ~ChosenFiles();
  ChosenFiles(const ChosenFiles&) = delete;
  ChosenFiles& operator=(const ChosenFiles&) = delete;

  const iceberg::TableMetadata& table;
  const std::vector<iceberg::ScanTask> tasks;
  /// By a file's location, the rows to leave out, in place of what its delete files say.
  std::unordered_map<std::string, std::vector<bool>> left_out;
  /// Scans are planned as usual, and read those of their files that were chosen.
  bool only_narrows = false;
  /// Scans pass over those that the indicator index rules out for their conditions.
  bool use_index = false;
  /// Only kChosenFilesScan reads them, and a query that names the table reads all of it.
  bool table_stays_whole = false;

  bool AppliesTo(const iceberg::TableMetadata& scanned) const {
    return table_stays_whole ? &scanned == &table : scanned.uuid == table.uuid;
  }

 private:
  duckdb::ClientContext& context_;
};

}  // namespace tarn::engine
