#pragma once

#include <memory>

namespace tarn::catalog {

class SqliteFile;

/// The partitions of external tables. Thread-safe.
class ExternalPartitions {
 public:
  virtual ~ExternalPartitions() = default;
};

std::unique_ptr<ExternalPartitions> OpenSqlitePartitions(SqliteFile& file);

}  // namespace tarn::catalog
