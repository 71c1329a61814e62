#pragma once

#include <duckdb/common/multi_file/multi_file_list.hpp>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/statement_io.h"
#include "iceberg/scan.h"

namespace tarn::engine {

/// The data files of a table's current snapshot that may hold rows for one scan. It reads no manifest until
/// it is first asked for a file or a count, by when DuckDB has told it the scan's conditions. Thread-safe.
class FileList final : public duckdb::MultiFileList {
 public:
  /// Must not outlive `io` or `table`.
  FileList(StatementIo& io, const iceberg::TableMetadata& table,
           iceberg::Predicate conjunction = {.op = iceberg::Predicate::Op::kAnd});

  const iceberg::ScanPlan& plan() const;

  duckdb::unique_ptr<MultiFileList> ComplexFilterPushdown(
      duckdb::ClientContext& context, const duckdb::MultiFileOptions& options,
      duckdb::MultiFilePushdownInfo& scan,
      duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& conditions) const override;
  duckdb::unique_ptr<MultiFileList> DynamicFilterPushdown(duckdb::ClientContext& context,
                                                          const duckdb::MultiFileOptions& options,
                                                          const duckdb::vector<std::string>& names,
                                                          const duckdb::vector<duckdb::LogicalType>& types,
                                                          const duckdb::vector<duckdb::column_t>& column_ids,
                                                          duckdb::TableFilterSet& filters) const override;

  duckdb::vector<duckdb::OpenFileInfo> GetAllFiles() const override;
  duckdb::FileExpandResult GetExpandResult() const override;
  duckdb::idx_t GetTotalFileCount() const override { return plan().tasks.size(); }
  duckdb::unique_ptr<duckdb::NodeStatistics> GetCardinality(duckdb::ClientContext& context) const override;
  duckdb::unique_ptr<MultiFileList> Copy() const override;

 protected:
  duckdb::OpenFileInfo GetFile(duckdb::idx_t index) const override;

 private:
  /// Shared with copies, so that they plan once between them.
  struct LazyPlan {
    std::mutex mutex;
    std::optional<iceberg::ScanPlan> value;
  };

  iceberg::ScanPlan MakePlan() const;

  StatementIo& io_;
  const iceberg::TableMetadata& table_;
  iceberg::Predicate conjunction_;
  std::shared_ptr<LazyPlan> plan_ = std::make_shared<LazyPlan>();
};

/// The task of a file that a FileList gave, while that list lives.
const iceberg::ScanTask& TaskOf(const duckdb::OpenFileInfo& file);

}  // namespace tarn::engine
