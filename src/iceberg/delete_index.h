#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "iceberg/data_file.h"
#include "iceberg/table_metadata.h"

namespace tarn::iceberg {

/// The reserved field ids of a position delete file's columns.
inline constexpr int kDeletedPathId = 2147483546;
inline constexpr int kDeletedPositionId = 2147483545;

struct DeleteFile {
  DataFile file;
  std::int64_t sequence_number = 0;
};

using DeleteFiles = std::vector<std::shared_ptr<const DeleteFile>>;

/// The location of the one data file whose rows a delete file names, if its metrics say so; else null.
const std::string* OnlyFileNamedBy(const DataFile& deletes);

/// Finds the delete files that apply to a data file, by the spec's rules of partition and sequence number.
class DeleteIndex {
 public:
  /// Must not outlive `table`.
  explicit DeleteIndex(const TableMetadata& table) : table_(table) {}

  /// Keeps the bounds of kDeletedPathId, if `file` has them, to tell which data files it can name.
  void Add(DataFile file, std::int64_t sequence_number);
  /// Thread-safe once the last file is added.
  DeleteFiles For(const DataFile& file, std::int64_t sequence_number) const;

 private:
  const TableMetadata& table_;
  DeleteFiles global_;
  std::map<std::string, DeleteFiles> by_path_;
  std::map<std::pair<int, std::string>, DeleteFiles> by_partition_;
};

}  // namespace tarn::iceberg
