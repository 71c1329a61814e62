#include <mutex>
#include <nlohmann/json.hpp>
#include <string_view>
#include <unordered_map>

#include "base/text.h"
#include "catalog/locations.h"
#include "catalog/postgres/postgres.h"
#include "catalog/sql/parts.h"

namespace tarn::catalog::sql {
namespace {

constexpr Micros kPlacesKept = 5 * kMicrosPerSecond;

constexpr std::string_view kSelectTables =
    "SELECT d.name, t.name, t.uuid, t.metadata_location, t.is_foreign, t.base_folder, t.kind, t.location, "
    "t.definition, t.author "
    "FROM tables t JOIN databases d ON d.id = t.database_id ";

TableRecord ToRecord(const Rows& row) {
  return {{row.Bytes(0), row.Bytes(1)},          row.Bytes(2), row.Bytes(3), row.Number(4) != 0, row.Bytes(5),
          static_cast<TableKind>(row.Number(6)), row.Bytes(7), row.Bytes(8), row.Bytes(9)};
}

std::optional<DatabaseRecord> ReadDatabase(Connection& db, const std::string& name) {
  Rows row = db.Query("SELECT name, properties FROM databases WHERE nocase(name) = nocase(?)", name);
  if (!row.Next()) return std::nullopt;
  return DatabaseRecord{row.Bytes(0), nlohmann::json::parse(row.Bytes(1))};
}

std::int64_t DatabaseId(Connection& db, const std::string& name) {
  Rows row = db.Query("SELECT id FROM databases WHERE nocase(name) = nocase(?)", name);
  if (!row.Next()) throw Error(ErrorCode::kNotFound, "there is no database '" + name + "'");
  return row.Number(0);
}

template <typename... Values>
std::optional<TableRecord> ReadTable(Connection& db, const char* condition, const Values&... values) {
  Rows row = db.Query(std::string(kSelectTables) + condition, values...);
  return row.Next() ? std::optional(ToRecord(row)) : std::nullopt;
}

std::optional<TableRecord> ReadTable(Connection& db, const TableName& name) {
  return ReadTable(db, "WHERE nocase(d.name) = nocase(?) AND nocase(t.name) = nocase(?)", name.database,
                   name.table);
}

/// An external table's partition may lie anywhere.
std::optional<TableRecord> FindByPartition(Connection& db, const std::string& place,
                                           const std::string& except_uuid) {
  const std::string folder = (place.starts_with('/') ? "file://" + place : place) + "/";
  return ReadTable(db,
                   "WHERE t.uuid != ?2 AND t.id IN (SELECT table_id FROM partitions WHERE location != '' AND "
                   "(instr(?1, location || '/') = 1 OR instr(location || '/', ?1) = 1))",
                   folder, except_uuid);
}

class SqlCatalog final : public Catalog {
 public:
  SqlCatalog(std::unique_ptr<Database> database, const std::filesystem::path& own_file)
      : database_(std::move(database)), own_file_(std::filesystem::absolute(own_file)) {}

  Database& database() const { return *database_; }

  ExternalPartitions& partitions() override { return *partitions_; }
  Leases& leases() override { return database_->leases(); }
  Integrity CheckIntegrity() override { return sql::CheckIntegrity(*database_); }
  FactStore& facts() override { return *facts_; }
  AuditStore& audit() override { return *audit_; }
  bool read_only() override { return database_->read_only(); }
  bool Scrub() override { return database_->Scrub(); }

  std::optional<std::string> FindSetting(const std::string& key) override {
    return database_->Read([&](Connection& db) { return ReadSetting(db, key); });
  }

  void StoreSetting(const std::string& key, const std::optional<std::string>& value) override {
    database_->Change([&](Connection& db) {
      WriteSetting(db, key, value);
      return true;
    });
  }

  std::string SettleSetting(const std::string& key, const std::string& value) override {
    // Looking first lets a reader do without the write lock.
    std::optional<std::string> standing = FindSetting(key);
    if (standing) return *standing;
    database_->Change([&](Connection& db) {
      standing = ReadSetting(db, key);
      if (!standing) WriteSetting(db, key, value);
      return !standing;
    });
    return standing.value_or(value);
  }

  bool CreateDatabase(const DatabaseRecord& database, const std::string& creator) override {
    CheckDatabaseName(database.name);
    return database_->Change([&](Connection& db) {
      AddFact(db, kOwnerFact, DatabaseScope(database.name), creator);
      return db.Run("INSERT INTO databases (name, properties) VALUES (?, ?) ON CONFLICT DO NOTHING",
                    database.name, nlohmann::json(database.properties).dump()) > 0;
    });
  }

  std::optional<DatabaseRecord> FindDatabase(const std::string& name) override {
    return database_->Read([&](Connection& db) { return ReadDatabase(db, name); });
  }

  std::vector<std::string> ListDatabases() override {
    return database_->Read([](Connection& db) {
      std::vector<std::string> names;
      for (Rows rows = db.Query("SELECT name FROM databases ORDER BY nocase(name)"); rows.Next();)
        names.push_back(rows.Bytes(0));
      return names;
    });
  }

  bool AlterDatabase(const std::string& name, const std::function<void(DatabaseRecord&)>& change) override {
    return database_->Change([&](Connection& db) {
      std::optional<DatabaseRecord> database = ReadDatabase(db, name);
      if (!database) return false;
      change(*database);
      return db.Run("UPDATE databases SET properties = ? WHERE nocase(name) = nocase(?)",
                    nlohmann::json(database->properties).dump(), name) > 0;
    });
  }

  bool DropDatabase(const std::string& name) override {
    return database_->Change([&](Connection& db) {
      DropFacts(db, DatabaseScope(name));
      return db.Run(
                 "DELETE FROM databases WHERE nocase(name) = nocase(?) "
                 "AND id NOT IN (SELECT database_id FROM tables)",
                 name) > 0;
    });
  }

  void SetLocator(std::function<std::string(const std::string&)> locate) override {
    locate_ = std::move(locate);
  }

  void CheckLocation(const TableRecord& table) override {
    database_->Read([&](Connection& db) {
      RefuseOverlap(db, table);
      return true;
    });
  }

  bool OverlapsAnyTable(const std::string& location, const std::string& except_uuid) override {
    const std::string place = locate_(location);
    return database_->Read([&](Connection& db) {
      Rows rows = db.Query("SELECT location FROM tables WHERE location != '' AND uuid != ?", except_uuid);
      while (rows.Next()) {
        const std::string other = locate_(rows.Bytes(0));
        if (Holds(place, other) || Holds(other, place)) return true;
      }
      return FindByPartition(db, place, except_uuid).has_value();
    });
  }

  bool CreateTable(const TableRecord& table) override {
    return ChangeUnderLeases([&](Connection& db) {
      const std::int64_t database_id = DatabaseId(db, table.name.database);
      if (const auto same = ReadTable(db, "WHERE t.uuid = ?", table.uuid))
        throw Error(ErrorCode::kAlreadyExists,
                    "the lake already has this table, as " + same->name.ToString());
      if (ReadTable(db, table.name)) return false;
      RefuseOverlap(db, table);
      for (const char* kind : {kOwnerFact, kAuthorFact})
        AddFact(db, kind, TableScope(table.uuid), table.author);
      return db.Run(
                 "INSERT INTO tables (database_id, name, uuid, metadata_location, is_foreign, base_folder, "
                 "kind, location, definition, author) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 database_id, table.name.table, table.uuid, table.metadata_location, table.foreign ? 1 : 0,
                 table.base_folder, static_cast<std::int64_t>(table.kind), table.location, table.definition,
                 table.author) > 0;
    });
  }

  std::optional<TableRecord> FindTable(const TableName& name) override {
    return database_->Read([&](Connection& db) { return ReadTable(db, name); });
  }

  std::optional<TableRecord> FindTableByUuid(const std::string& uuid) override {
    return database_->Read([&](Connection& db) { return ReadTable(db, "WHERE t.uuid = ?", uuid); });
  }

  std::vector<TableRecord> ListTables(const std::string& database) override {
    return database_->Read([&](Connection& db) {
      std::vector<TableRecord> tables;
      Rows rows = db.Query(
          std::string(kSelectTables) + "WHERE nocase(d.name) = nocase(?) ORDER BY nocase(t.name)", database);
      while (rows.Next()) tables.push_back(ToRecord(rows));
      return tables;
    });
  }

  bool Redefine(const TableRecord& next, const std::string& expected) override {
    return database_->Change([&](Connection& db) {
      RefuseOverlap(db, next);
      AddFact(db, kAuthorFact, TableScope(next.uuid), next.author);
      return db.Run(
                 "UPDATE tables SET definition = ?, location = ?, author = ? "
                 "WHERE uuid = ? AND definition = ?",
                 next.definition, next.location, next.author, next.uuid, expected) > 0;
    });
  }

  bool Reregister(const TableRecord& next, const std::string& expected) override {
    return ChangeUnderLeases([&](Connection& db) {
      RefuseOverlap(db, next);
      AddFact(db, kAuthorFact, TableScope(next.uuid), next.author);
      return db.Run(
                 "UPDATE tables SET metadata_location = ?, is_foreign = ?, base_folder = ?, location = ?, "
                 "author = ? WHERE uuid = ? AND is_foreign != 0 AND metadata_location = ?",
                 next.metadata_location, next.foreign ? 1 : 0, next.base_folder, next.location, next.author,
                 next.uuid, expected) > 0;
    });
  }

  bool RenameTable(const std::string& uuid, const TableName& name) override {
    return database_->Change([&](Connection& db) {
      if (const auto holder = ReadTable(db, name); holder && holder->uuid != uuid) throw NameTaken(*holder);
      return db.Run("UPDATE tables SET database_id = ?, name = ? WHERE uuid = ?",
                    DatabaseId(db, name.database), name.table, uuid) > 0;
    });
  }

  bool DropTable(const std::string& uuid) override {
    return ChangeUnderLeases([&](Connection& db) {
      DropFacts(db, TableScope(uuid));
      return db.Run("DELETE FROM tables WHERE uuid = ?", uuid) > 0;
    });
  }

  SwapResult Swap(const std::vector<PointerSwap>& swaps, const LedgerUpdate& ledger) override {
    SwapResult result = SwapResult::kDone;
    ChangeUnderLeases([&](Connection& db) {
      result = SwapAndRecord(db, swaps, ledger);
      return result == SwapResult::kDone;
    });
    return result;
  }

  std::int64_t CountRollbacks() override {
    return database_->Read([](Connection& db) { return ReadRollbacks(db); });
  }

  std::vector<LedgerMark> FindMarks(const std::string& table_uuid, const std::string& head) override {
    return database_->Read([&](Connection& db) { return ReadMarks(db, table_uuid, head); });
  }

  bool HasSeen(const std::string& table_uuid, const SeenObject& object) override {
    return database_->Read([&](Connection& db) { return IsSeen(db, table_uuid, object); });
  }

  std::optional<std::string> FindCheckpoint(const std::string& table_uuid, const std::string& key) override {
    return database_->Read([&](Connection& db) { return ReadCheckpoint(db, table_uuid, key); });
  }

  void ForgetCheckpoints(const std::string& key_start, Micros before) override {
    database_->Change([&](Connection& db) {
      return db.Run("DELETE FROM ledger_checkpoints WHERE instr(key, ?) = 1 AND time < ?", key_start,
                    before) > 0;
    });
  }

  std::vector<Arrival> ListArrivals(const std::string& table_uuid) override {
    return database_->Read([&](Connection& db) { return ReadArrivals(db, table_uuid); });
  }

 private:
  bool ChangeUnderLeases(const std::function<bool(Connection&)>& work) {
    return database_->Change(work, Fence::kLeases);
  }

  void RefuseOverlap(Connection& db, const TableRecord& table) {
    if (table.location.empty()) return;
    const std::string place = locate_(table.location);
    if (table.managed() && Holds(place, RealLocation(own_file_))) throw HoldsTheLake(table);
    Rows rows = db.Query(
        "SELECT location, id FROM tables "
        "WHERE location != '' AND uuid != ? AND (? = 1 OR kind = 0 AND is_foreign = 0)",
        table.uuid, table.managed() ? 1 : 0);
    while (rows.Next()) {
      const std::string other = RecentPlaceOf(rows.Bytes(0));
      if (Holds(place, other) || Holds(other, place))
        throw Overlap(table, ReadTable(db, "WHERE t.id = ?", rows.Number(1)).value_or(TableRecord()));
    }
    if (!table.managed()) return;
    if (const auto other = FindByPartition(db, place, table.uuid)) throw OverlapsPartition(table, *other);
  }

  /// Resolving every table's location anew would make a script that creates many tables crawl.
  std::string RecentPlaceOf(const std::string& location) {
    const std::scoped_lock lock(places_mutex_);
    if (Now() - places_since_ > kPlacesKept) {
      places_.clear();
      places_since_ = Now();
    }
    auto known = places_.find(location);
    if (known == places_.end()) known = places_.emplace(location, locate_(location)).first;
    return known->second;
  }

  std::unique_ptr<Database> database_;
  std::string own_file_;
  std::function<std::string(const std::string&)> locate_ = RealLocation;
  std::mutex places_mutex_;
  std::unordered_map<std::string, std::string> places_;
  Micros places_since_ = 0;
  std::unique_ptr<ExternalPartitions> partitions_ = OpenPartitions(*database_);
  std::unique_ptr<FactStore> facts_ = OpenFacts(*database_);
  std::unique_ptr<AuditStore> audit_ = OpenAudit(*database_);
};

}  // namespace

std::optional<std::string> ReadSetting(Connection& db, const std::string& key) {
  Rows row = db.Query("SELECT value FROM settings WHERE hashed(key) = hashed(?)", key);
  return row.Next() ? std::optional(row.Bytes(0)) : std::nullopt;
}

void WriteSetting(Connection& db, const std::string& key, const std::optional<std::string>& value) {
  db.Send("DELETE FROM settings WHERE hashed(key) = hashed(?)", key);
  if (value) db.Send("INSERT INTO settings VALUES (?, ?)", key, *value);
}

std::unique_ptr<Catalog> OpenCatalog(std::unique_ptr<Database> database,
                                     const std::filesystem::path& own_file) {
  return std::make_unique<SqlCatalog>(std::move(database), own_file);
}

Database& DatabaseOf(Catalog& catalog) { return dynamic_cast<SqlCatalog&>(catalog).database(); }

}  // namespace tarn::catalog::sql

std::string tarn::catalog::ServerOf(const Catalog& catalog) {
  const auto* ours = dynamic_cast<const sql::SqlCatalog*>(&catalog);
  return ours != nullptr ? ours->database().server() : "";
}
