#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "iceberg/table_metadata.h"

namespace tarn::engine {

/// A column that a condition reaches only through a cast or a function.
struct WrappedColumn {
  int field_id = 0;
  std::string wrapper;    ///< "a cast", or a function's name with brackets.
  bool compared = false;  ///< With constants, so that the bare column could have pruned by its statistics.
};

/// Follows a statement's scans, to say afterwards which of them read more than they had to. Thread-safe.
class ScanWarnings {
 public:
  void Clear();
  void NoteFiles(const iceberg::TableMetadata& table, std::int64_t files_total);
  void NoteRead(const iceberg::TableMetadata& table, const std::string& name, std::uint64_t file_number);
  void NoteWrapped(const iceberg::TableMetadata& table, const WrappedColumn& column);
  /// A condition prunes by this column.
  void NoteUsed(const iceberg::TableMetadata& table, int field_id);
  /// A warning that is ready. It is given once, however many scans note it.
  void Note(std::string message);

  std::vector<std::string> Messages() const;

 private:
  struct Wrapped {
    std::string column;
    std::string wrapper;
    bool partitions = false;
  };
  struct Table {
    std::string name;
    std::string partition_column;
    std::int64_t files_total = 0;
    std::set<std::uint64_t> read;
    std::map<int, Wrapped> wrapped;
    std::set<int> used;
  };

  Table& Of(const iceberg::TableMetadata& table);

  mutable std::mutex mutex_;
  std::map<std::string, Table> tables_;
  std::set<std::string> notes_;
};

}  // namespace tarn::engine
