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

  void Add(std::span<const sql::Value> row) {
    std::string bytes;
    for (const sql::Value& value : row) {
      const auto* number = std::get_if<std::int64_t>(&value);
      const std::string cell = number != nullptr ? std::to_string(*number) : std::string(sql::BytesOf(value));
      ((bytes += std::to_string(cell.size())) += ':') += cell;
    }
    ++rows;
    hashes += std::stoull(Sha256(bytes).substr(0, 16), nullptr, 16);
  }

  bool operator==(const Tally&) const = default;
};

/// Reads the copy back, and returns the number of rows.
std::int64_t CopyTable(sqlite::Connection& source, postgres::Connection& target, std::string_view name,
                       const CancelToken* cancel) {
  const sql::CopiedTable table(source, name);
  const std::string insert = table.InsertSql();
  target.Send("DELETE FROM " + table.name());
  Tally written;
  table.ReadFile(source, [&](std::span<const sql::Value> row) {
    if (cancel != nullptr) cancel->ThrowIfCancelled();
    target.SendWith(insert, row);
    written.Add(row);
  });
  Tally read;
  table.ReadServer(target, [&](std::span<const sql::Value> row) {
    if (cancel != nullptr) cancel->ThrowIfCancelled();
    read.Add(row);
  });
  if (read != written) {
    throw Error(
        ErrorCode::kCatalog,
        fmt::format("the copy of the catalog's table {} differs from it, so nothing was moved", name));
  }
  if (table.has_id())
    target.Run(fmt::format("SELECT setval(pg_get_serial_sequence('{0}', 'id'), max(id)) FROM {0}", name));
  return written.rows;
}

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
    rows.emplace_back(table, CopyTable(source, target, table, request.cancel));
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
