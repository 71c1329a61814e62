#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "ingest/options.h"

namespace tarn::ingest {

struct CrawlRequest {
  /// "DATABASE.TABLE", or "TABLE" in `logs`.
  std::string table;
  /// A folder or a file, on disk or on S3.
  std::string location;
  /// Gives a column the type that its files now need.
  bool accept_changes = false;
  /// Reads every record of every file, rather than a sample.
  bool full = false;
  /// Whether CSV files have a header. Empty to find out.
  std::optional<bool> header;
  const CancelToken* cancel = nullptr;
};

struct CrawledTable {
  std::string name;
  std::string format;  ///< "parquet", "json", "csv", "text" or "iceberg".
  std::string location;
  bool created = false;
  std::int64_t columns = 0;
  std::vector<std::string> partition_keys;
  /// Of a table that was there: "name type", with dots for the fields of a struct.
  std::vector<std::string> new_columns;
  std::int64_t new_partitions = 0;
  std::int64_t files = 0;
  std::int64_t sampled_files = 0;
};

struct TypeChange {
  std::string column;
  std::string from;
  std::string to;
};

struct CrawlReport {
  std::vector<CrawledTable> tables;
  /// Made only with `accept_changes`.
  std::vector<TypeChange> changes;
  /// Files that a table leaves out, or that a query will fail on.
  std::vector<FileNote> failures;
  std::vector<std::string> warnings;
};

}  // namespace tarn::ingest
