#pragma once

#include <memory>

#include "iceberg/change_files.h"
#include "index/writer.h"
#include "upkeep/compaction.h"

namespace duckdb {
class Connection;
}

namespace tarn::upkeep {

/// Copies the live rows of some files into new ones, in the order that a request asks for. Sorts spill.
class Rewriter {
 public:
  Rewriter(engine::Database& database, storage::ObjectStore& store, const CompactionRequest& request);
  ~Rewriter();
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;

  /// Throws kInvalidSql unless the table has the request's columns.
  void Check(const iceberg::TableMetadata& table) const;

  /// Gives the new files to `change` and `index`, and returns their number.
  std::int64_t Rewrite(const iceberg::TableMetadata& table, const std::vector<iceberg::ScanTask>& tasks,
                       iceberg::ChangeFiles& change, index::IndexWriter& index);

  std::int64_t bytes_read() const { return bytes_read_; }

 private:
  std::int64_t bytes_read_ = 0;
  storage::ObjectStore& store_;
  const CompactionRequest& request_;
  std::unique_ptr<duckdb::Connection> connection_;
};

}  // namespace tarn::upkeep
