#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "query/alerts/json_rows.h"

namespace tarn::query {

/// What is left empty takes every row.
struct RowChoice {
  /// A column of text, with dots, and the starts of the values wanted. They are all of one length.
  std::string column;
  std::set<std::string> starts;
  /// Ranges of `ts`, each without its end.
  std::vector<std::pair<Micros, Micros>> times;
  std::string null_column;
  /// What to select.
  std::string columns = "*";
};

/// Names a row to the TableEdit that read it.
using RowPlace = std::int64_t;

/// Reads one version of a table of Tarn's own, and gathers a change to it. It asks no guard. The caller holds
/// a lease.
class TableEdit {
 public:
  /// Throws kNotFound.
  TableEdit(Service& service, const catalog::Warehouse& warehouse, catalog::TableName name);

  void Read(const RowChoice& choice, const std::function<void(nlohmann::json& row, RowPlace place)>& visit);
  void Remove(RowPlace place);
  void Add(const nlohmann::json& row);
  void AddText(Micros ts, std::string_view row);

  /// Publishes all of them with `ledger`. False, with nothing published, if another writer has changed a file
  /// that loses a row, or has moved a checkpoint.
  [[nodiscard]] static bool Commit(const catalog::Warehouse& warehouse, const std::vector<TableEdit*>& edits,
                                   const catalog::LedgerUpdate& ledger = {});

 private:
  struct File {
    iceberg::ScanTask task;
    std::vector<bool> gone;
  };

  void WriteFiles();

  Service& service_;
  const catalog::Warehouse& warehouse_;
  catalog::TableName name_;
  iceberg::TableMetadata table_;
  iceberg::ChangeFiles change_;
  storage::SortedRecords added_;
  std::vector<File> files_;
  std::map<std::string, std::int64_t> file_numbers_;
};

/// Runs `attempt` until it returns true, with a short wait after each loss. Throws kCommitConflict in the
/// end.
void RetryEdit(const CancelToken* cancel, const std::function<bool()>& attempt);

}  // namespace tarn::query
