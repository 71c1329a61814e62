#pragma once

#include <memory>
#include <vector>

#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace duckdb {
class Connection;
}

namespace tarn::engine {
class Database;
}

namespace tarn::upkeep {

/// Opens data files as queries do. Their reader refuses some damage to a footer that Arrow's passes over.
class QueryReader {
 public:
  QueryReader(engine::Database& database, storage::ObjectStore& store);
  ~QueryReader();
  QueryReader(const QueryReader&) = delete;
  QueryReader& operator=(const QueryReader&) = delete;

  /// Reads only footers.
  bool CanOpen(const iceberg::TableMetadata& table, const std::vector<iceberg::DataFile>& files);

 private:
  storage::ObjectStore& store_;
  std::unique_ptr<duckdb::Connection> connection_;
};

}  // namespace tarn::upkeep
