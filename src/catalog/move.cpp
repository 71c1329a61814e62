#include "catalog/move.h"

#include <fmt/format.h>

#include "base/crypto.h"
#include "base/uuid.h"
#include "catalog/postgres/format.h"
#include "catalog/sql/copying.h"
#include "catalog/sql/parts.h"
#include "catalog/sqlite_format.h"

namespace tarn::catalog {
namespace {

using State = CatalogFile::State;

/// Of a table's rows, in whatever order.
struct Tally {
  std::int64_t rows = 0;
  std::uint64_t hashes = 0;

  void Add(const std::vector<std::string>& cells) {
    std::string bytes;
    for (const std::string& cell : cells) ((bytes += std::to_string(cell.size())) += ':') += cell;
    ++rows;
    hashes += std::stoull(Sha256(bytes).substr(0, 16), nullptr, 16);
  }

  bool operator==(const Tally&) const = default;
};

/// Takes its columns from the file, so that one which PostgreSQL lacks fails the move.
class TableCopy {
 public:
  TableCopy(sqlite::Connection& source, std::string_view table, const CancelToken* cancel)
      : source_(source), table_(table), cancel_(cancel) {
    for (sql::Rows rows = source.Query("SELECT name, type FROM pragma_table_info(?)", table); rows.Next();) {
      columns_.push_back(rows.Bytes(0));
      numeric_.push_back(rows.Bytes(1) == "INTEGER");
    }
    select_ = sql::SelectForCopy(table, columns_);
  }

  /// Returns the number of rows.
  std::int64_t Run(postgres::Connection& target) const {
    const Tally written = Write(target);
    if (ReadBack(target) != written) {
      throw Error(
          ErrorCode::kCatalog,
          fmt::format("the copy of the catalog's table {} differs from it, so nothing was moved", table_));
    }
    if (columns_.at(0) == "id")
      target.Run(fmt::format("SELECT setval(pg_get_serial_sequence('{0}', 'id'), max(id)) FROM {0}", table_));
    return written.rows;
  }

 private:
  std::vector<std::string> Cells(const sql::Rows& row) const {
    if (cancel_ != nullptr) cancel_->ThrowIfCancelled();
    std::vector<std::string> cells;
    cells.reserve(columns_.size());
    for (int i = 0; i < std::ssize(columns_); ++i)
      cells.push_back(numeric_[i] ? std::to_string(row.Number(i)) : row.Bytes(i));
    return cells;
  }

  Tally Write(postgres::Connection& target) const {
    const std::string insert = sql::InsertForCopy(table_, columns_);
    target.Send("DELETE FROM " + table_);
    Tally tally;
    std::vector<sql::Value> values(columns_.size());
    for (sql::Rows rows = source_.Query(select_); rows.Next();) {
      const std::vector<std::string> cells = Cells(rows);
      for (int i = 0; i < std::ssize(cells); ++i)
        values[i] = numeric_[i] ? sql::Value(rows.Number(i)) : sql::Value(cells[i]);
      target.SendWith(insert, values);
      tally.Add(cells);
    }
    return tally;
  }

  Tally ReadBack(postgres::Connection& target) const {
    target.Send(fmt::format("DECLARE copy_of_{} NO SCROLL CURSOR FOR {}", table_, select_));
    target.Wait();
    Tally tally;
    for (std::int64_t before = -1; tally.rows > before;) {
      before = tally.rows;
      for (sql::Rows rows =
               target.Query(fmt::format("FETCH {} FROM copy_of_{}", sql::kRowsCopiedAtOnce, table_));
           rows.Next();)
        tally.Add(Cells(rows));
    }
    target.Send("CLOSE copy_of_" + table_);
    return tally;
  }

  sqlite::Connection& source_;
  std::string table_;
  const CancelToken* cancel_;
  std::vector<std::string> columns_;
  std::vector<bool> numeric_;
  std::string select_;
};

void RequireSound(sqlite::Connection& source, const std::string& name) {
  Migrate(source, CatalogMigrations(), name);
  std::vector<std::string> faults;
  sqlite::FindDamage(source, faults);
  if (faults.empty()) return;
  throw Error(
      ErrorCode::kCorrupt, fmt::format("'{}' is damaged, so nothing was moved: {}", name, faults[0]),
      Hint{"without the `catalog` section in tarn.yml, `tarn verify` lists all that is wrong with it"});
}

/// Whether an earlier run's copy is there. Throws if one cannot be made either.
bool HasArrived(postgres::Connection& target, const CatalogFile& file) {
  const bool occupied = postgres::FindFormat(target) > 0;
  if (occupied && sql::ReadSetting(target, kLakeIdSetting) == file.lake_id) return true;
  if (file.state == State::kMoved) throw MovedElsewhere(file, target.options());
  if (!occupied) return false;
  throw Error(
      ErrorCode::kAlreadyExists, Describe(target.options()) + " already holds another lake",
      Hint{"name a new schema in tarn.yml. If catalog.db is only an old copy of that lake, remove it"});
}

RowCounts Copy(sqlite::Connection& source, postgres::Connection& target, const MoveRequest& request,
               const std::string& lake_id) {
  postgres::Migrate(target);
  RowCounts rows;
  rows.reserve(sql::kTables.size());
  for (const std::string_view table : sql::kTables)
    rows.emplace_back(table, TableCopy(source, table, request.cancel).Run(target));
  sql::WriteSetting(target, kLakeIdSetting, lake_id);
  for (const auto& [key, value] : request.settings) sql::WriteSetting(target, key, value);
  target.Wait();
  return rows;
}

Error NothingToMove(const std::string& name) {
  return {ErrorCode::kNotFound, fmt::format("there is no catalog at '{}' to move", name),
          Hint{"a new lake needs no move: its first write creates the catalog that tarn.yml names"}};
}

}  // namespace

Error MovedElsewhere(const CatalogFile& file, const PostgresOptions& destination) {
  return {
      ErrorCode::kCatalog,
      fmt::format("this lake's catalog is not {}; it was {}", Describe(destination),
                  file.destination == Describe(destination) ? "there before" : file.destination),
      Hint{"correct the `catalog` section of tarn.yml, or restore the database from a backup. For another "
           "lake, use another folder"}};
}

MoveReport MoveToPostgres(const MoveRequest& request) {
  const std::string name = request.file;
  if (InspectCatalogFile(request.file).state == State::kEmpty) throw NothingToMove(name);
  sqlite::Connection source(request.file);
  // Another process's leases are locks on this machine, which the moved lake would not see.
  if (!source.LockOthersOut()) {
    throw Error(ErrorCode::kCommitConflict, fmt::format("another process has '{}' open", name),
                Hint{"stop `tarn serve` and whatever else uses this lake, then run this again"});
  }
  CatalogFile file = InspectFile(source);
  if (file.state == State::kLake) {
    RequireSound(source, name);
    file.lake_id = NewUuid();
  }

  MoveReport report{.moved = file.state != State::kMoved};
  postgres::Connection target(request.destination);
  target.set_patience(postgres::kLengthyPatience);
  try {
    target.Transact([&] {
      postgres::LockForWriting(target);
      if (HasArrived(target, file)) return false;
      report.rows = Copy(source, target, request, file.lake_id);
      // Before the commit, so that there is no moment at which both take writes.
      FreezeFile(source, file.lake_id, Describe(request.destination));
      return true;
    });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCommitUnknown) throw;
    throw Error(error.code(), error.what(), Hint{"run `tarn catalog move` again"});
  }
  if (!report.moved) return report;
  if (request.on_copied) request.on_copied();
  EmptyFile(source);
  return report;
}

}  // namespace tarn::catalog
