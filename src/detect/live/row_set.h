#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "detect/events/rows.h"

namespace tarn::detect {

/// Some rows of a table, by their places in its files.
class RowSet {
 public:
  struct File {
    iceberg::ScanTask task;
    /// A flag for each physical row.
    std::vector<bool> left_out;
  };

  /// All of the file's rows but those that are flagged. Its delete files are not heeded.
  void AddFile(iceberg::ScanTask task, std::vector<bool> left_out = {});
  void AddRow(const File& file, std::size_t row);
  void Unite(const RowSet& other);
  /// Returns the rows that it takes out.
  RowSet Subtract(const RowSet& other);
  /// Its rows in the files that may have what was committed after that sequence number.
  RowSet After(std::int64_t sequence_number) const;

  std::int64_t size() const;
  bool empty() const;
  /// By location.
  const std::map<std::string, File>& files() const { return files_; }
  FileChoice Choose(const iceberg::TableMetadata& table) const;

 private:
  std::map<std::string, File> files_;
};

/// A row that only moved to another file is in both.
struct RowChange {
  RowSet gone;
  RowSet came;
};

/// `from` is null for an empty table.
RowChange ChangeBetween(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                        const iceberg::Snapshot* from, const iceberg::Snapshot& to);

}  // namespace tarn::detect
