#pragma once

#include <duckdb/common/multi_file/multi_file_list.hpp>
#include <duckdb/planner/table_filter.hpp>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/statement_io.h"
#include "iceberg/scan.h"
#include "index/lookup.h"

namespace tarn::engine {

/// The data files of a table's current snapshot that may hold rows for one scan. It reads no manifest until
/// it is first asked for a file or a count, by when DuckDB has told it the scan's conditions. Thread-safe.
class FileList final : public duckdb::MultiFileList {
 public:
  struct Plan : iceberg::ScanPlan {
    std::int64_t skipped_by_index = 0;
  };

  /// Must not outlive `io` or `table`.
  FileList(StatementIo& io, const iceberg::TableMetadata& table) : io_(io), table_(table) {}

  const Plan& plan() const;

  /// Before the scan starts, a join will put in `keys` what values of `field` it can match.
  void AddJoinKeys(const iceberg::Field& field, duckdb::shared_ptr<duckdb::DynamicTableFilterSet> keys);
  /// To be called each time that the scan starts.
  void CollectJoinKeys(duckdb::TableFunctionInitInput& start);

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
  struct Conditions {
    iceberg::Predicate statistics{.op = iceberg::Predicate::Op::kAnd};
    std::vector<index::Probe> probes;  ///< All must hold.
  };
  /// Shared with copies, so that they plan once between them.
  struct LazyPlan {
    Conditions conditions;
    /// A plan that was made for the first few of them. It saves reading the index again.
    std::shared_ptr<const LazyPlan> earlier;
    std::mutex mutex;
    std::optional<Plan> value;
  };
  struct JoinKeys {
    const iceberg::Field* field = nullptr;
    duckdb::shared_ptr<duckdb::DynamicTableFilterSet> pushed;
    duckdb::unique_ptr<duckdb::TableFilterSet> collected;
  };

  /// Null unless `conditions`, which begin with this list's own, are more.
  duckdb::unique_ptr<FileList> Narrowed(Conditions conditions) const;
  const ChosenFiles* Chosen() const;
  Plan MakePlan() const;
  iceberg::ScanPlan PlanByStatistics() const;

  StatementIo& io_;
  const iceberg::TableMetadata& table_;
  std::shared_ptr<LazyPlan> plan_ = std::make_shared<LazyPlan>();
  std::vector<JoinKeys> join_keys_;
  duckdb::TableFilterSet no_filters_;
};

/// The task of a file that a FileList gave, while that list lives.
const iceberg::ScanTask& TaskOf(const duckdb::OpenFileInfo& file);

}  // namespace tarn::engine
