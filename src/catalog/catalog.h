#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "catalog/external_partitions.h"
#include "catalog/fact_store.h"
#include "catalog/integrity.h"
#include "catalog/leases.h"
#include "catalog/ledger.h"

namespace tarn::catalog {

struct TableName {
  std::string database;
  std::string table;

  std::string ToString() const { return database + "." + table; }
};

enum class TableKind : std::uint8_t { kIceberg, kView, kExternal, kFederated };

struct DatabaseRecord {
  std::string name;
  std::map<std::string, std::string, std::less<>> properties;
};

/// Anything that SQL reads by name.
struct TableRecord {
  TableName name;
  std::string uuid;
  std::string metadata_location;
  /// Someone else writes the table, so nothing of ours may change it or remove its files.
  bool foreign = false;
  /// What the table's relative paths are relative to.
  std::string base_folder;
  TableKind kind = TableKind::kIceberg;
  /// The folder that holds its files, if it has any.
  std::string location;
  /// JSON that says all about a table of any other kind than kIceberg.
  std::string definition;
  /// The principal who last said where its rows come from; empty for the lake's owner. Its query runs with no
  /// more rights than theirs, and no file outside its location is read for it.
  std::string author;

  /// An Iceberg table that is ours to change. Whatever lies in its folder is its own, or is removed.
  bool managed() const { return kind == TableKind::kIceberg && !foreign; }
};

struct PointerSwap {
  std::string table_uuid;
  std::string expected_location;
  std::string new_location;
  std::int64_t new_sequence_number = 0;
  /// Of a rollback: the ledger forgets what the table took after this sequence number.
  std::optional<std::int64_t> rolled_back_to;
};

enum class SwapResult : std::uint8_t { kDone, kTableChanged, kLedgerChanged };

/// The lake's only mutable state: names, metadata pointers, the ingest ledger, the policy and the newest
/// audit records. Thread-safe, and safe with several processes. Names ignore letter case. Every change is
/// durable on return.
class Catalog {
 public:
  virtual ~Catalog() = default;

  /// Stores `value` unless `key` is set, and returns the value that stands.
  virtual std::string SettleSetting(const std::string& key, const std::string& value) = 0;
  virtual std::optional<std::string> FindSetting(const std::string& key) = 0;
  /// Sets it, or without a value removes it.
  virtual void StoreSetting(const std::string& key, const std::optional<std::string>& value) = 0;

  /// False if it exists already. Throws kUsage for a name that SQL could not reach. A `creator`
  /// becomes its owner.
  virtual bool CreateDatabase(const DatabaseRecord& database, const std::string& creator = {}) = 0;
  virtual std::optional<DatabaseRecord> FindDatabase(const std::string& name) = 0;
  virtual std::vector<std::string> ListDatabases() = 0;
  /// Stores the properties that `change` leaves. False if there is no such database.
  virtual bool AlterDatabase(const std::string& name, const std::function<void(DatabaseRecord&)>& change) = 0;
  /// False if there is no such database, or it holds anything.
  virtual bool DropDatabase(const std::string& name) = 0;

  /// `locate` gives the one spelling by which locations are compared. Set it before any other use.
  virtual void SetLocator(std::function<std::string(const std::string&)> locate) = 0;
  /// Throws kAlreadyExists if the table's location equals, holds or lies inside another's and either is
  /// managed, or if it is managed and holds the catalog. Whatever stores a location checks this as it does.
  virtual void CheckLocation(const TableRecord& table) = 0;
  /// Whether the location equals, holds or lies inside that of a table of any kind, or of a partition, other
  /// than the table with this UUID.
  virtual bool OverlapsAnyTable(const std::string& location, const std::string& except_uuid) = 0;

  /// Its author becomes its owner. False if the name is taken. Throws kNotFound without the database,
  /// and kAlreadyExists if the table has another name here.
  virtual bool CreateTable(const TableRecord& table) = 0;
  virtual std::optional<TableRecord> FindTable(const TableName& name) = 0;
  virtual std::optional<TableRecord> FindTableByUuid(const std::string& uuid) = 0;
  virtual std::vector<TableRecord> ListTables(const std::string& database) = 0;
  /// Gives a table the `definition`, `location` and `author` of `next`. False if it is gone, or no longer
  /// defined as `expected`.
  virtual bool Redefine(const TableRecord& next, const std::string& expected) = 0;
  /// Gives a foreign table all of `next` but the name. False if it is gone, managed, or at another metadata
  /// file than `expected`.
  virtual bool Reregister(const TableRecord& next, const std::string& expected) = 0;
  /// False if the table is gone. Throws kNotFound without the database, and kAlreadyExists.
  virtual bool RenameTable(const std::string& uuid, const TableName& name) = 0;
  /// Forgets the table, with its ledger, partitions and facts, and removes no file. False if it is gone.
  virtual bool DropTable(const std::string& uuid) = 0;

  virtual ExternalPartitions& partitions() = 0;
  virtual Leases& leases() = 0;
  virtual FactStore& facts() = 0;
  virtual AuditStore& audit() = 0;
  /// Whether nothing can be written, as on read-only media.
  virtual bool read_only() = 0;
  /// Clears what has been deleted or overwritten out of the catalog's free space and log. False if a reader
  /// in another process kept some of it.
  virtual bool Scrub() = 0;
  /// Reads all of the catalog.
  virtual Integrity CheckIntegrity() = 0;

  /// Swaps every pointer and records the ledger's entries, or does nothing. Throws kCatalog if nothing
  /// was done, and kCommitUnknown if that is not known.
  virtual SwapResult Swap(const std::vector<PointerSwap>& swaps, const LedgerUpdate& ledger) = 0;

  /// How often any table has been rolled back. See LedgerUpdate.
  virtual std::int64_t CountRollbacks() = 0;
  virtual std::vector<LedgerMark> FindMarks(const std::string& table_uuid, const std::string& head) = 0;
  virtual bool HasSeen(const std::string& table_uuid, const SeenObject& object) = 0;
  /// A rollback forgets those that were last set by a commit that it undoes.
  virtual std::optional<std::string> FindCheckpoint(const std::string& table_uuid,
                                                    const std::string& key) = 0;
  /// Forgets, in all tables, those whose key has this start and that were last set before then.
  virtual void ForgetCheckpoints(const std::string& key_start, Micros before) = 0;
  /// Summed by five minutes, the oldest first, back to 90 days before the latest.
  virtual std::vector<Arrival> ListArrivals(const std::string& table_uuid) = 0;
};

/// Throws kUsage unless the name suits a database or a table.
void CheckName(const std::string& name);
/// Also refuses the names that mean something else in SQL.
void CheckDatabaseName(const std::string& name);

/// Says what has the name.
Error NameTaken(const TableRecord& holder);

/// Throws, saying what the table is, unless it is an Iceberg table that is ours to change.
void RequireManaged(const TableRecord& table);

/// Creates the file if it is missing, and migrates an older format. Refuses a newer one.
std::unique_ptr<Catalog> OpenSqliteCatalog(const std::filesystem::path& file);

}  // namespace tarn::catalog
