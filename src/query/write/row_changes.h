#pragma once

#include <map>

#include "iceberg/change_files.h"
#include "iceberg/deleted_rows.h"
#include "query/write/target.h"

namespace tarn::query {

/// What one DELETE, UPDATE or MERGE does to a table: rows that go, by their place, and rows that come.
class RowChanges {
 public:
  struct Counts {
    std::int64_t inserted = 0;
    std::int64_t updated = 0;
    std::int64_t deleted = 0;
  };

  /// `verb` names the table's write.VERB.* properties. Every row that goes must match `filter`. `phantoms`
  /// holds unless the table sets an isolation level.
  RowChanges(StatementContext& context, const Target& target, std::string verb, iceberg::Predicate filter,
             iceberg::Phantoms phantoms);

  /// The two columns by which queries name a row of the target.
  engine::Expressions RowIds() const;

  /// Deletes each file in which no row can match `rejected`, without opening it. Returns the other files.
  std::vector<iceberg::ScanTask> DeleteWholeFiles(const iceberg::Predicate& rejected);

  /// `rows` gives RowIds(), of any row any number of times.
  void Delete(engine::Query rows);

  /// `rows` gives a new row's columns, whether there is a new row, and the RowIds() of the row that goes, or
  /// NULLs. Throws kQueryFailed if a row goes twice.
  void Replace(engine::Query rows);

  Counts Commit();

 private:
  struct File {
    iceberg::ScanTask task;
    std::vector<bool> gone;  ///< Empty until a row of it goes.
    bool whole = false;
  };

  /// False if the row has gone already.
  bool Mark(std::uint64_t file_number, std::int64_t row);
  void Rewrite(const std::vector<File*>& files);

  StatementContext& context_;
  const Target& target_;
  const iceberg::TableMetadata& table_;
  storage::ObjectStore& store_;
  std::string verb_;
  iceberg::Predicate filter_;
  iceberg::ChangeFiles change_;
  iceberg::DeletedRows earlier_;
  std::map<std::uint64_t, File> files_;
  Counts counts_;
};

}  // namespace tarn::query
