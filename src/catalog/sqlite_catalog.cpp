#include <mutex>
#include <nlohmann/json.hpp>
#include <string_view>
#include <unordered_map>

#include "catalog/catalog.h"
#include "catalog/sqlite_file.h"
#include "storage/system_error.h"

namespace tarn::catalog {
namespace {

using sqlite::Blob;
using sqlite::Rows;

constexpr std::string_view kSelectTables =
    "SELECT d.name, t.name, t.uuid, t.metadata_location, t.is_foreign, t.base_folder, t.kind, t.location, "
    "t.definition "
    "FROM tables t JOIN databases d ON d.id = t.database_id ";

TableRecord ToRecord(const Rows& row) {
  return {{row.Bytes(0), row.Bytes(1)},          row.Bytes(2), row.Bytes(3), row.Number(4) != 0, row.Bytes(5),
          static_cast<TableKind>(row.Number(6)), row.Bytes(7), row.Bytes(8)};
}

class SqliteCatalog final : public Catalog {
 public:
  explicit SqliteCatalog(const std::filesystem::path& file) : file_(file) {}

  ExternalPartitions& partitions() override { return *partitions_; }

  std::string SettleSetting(const std::string& key, const std::string& value) override {
    const std::scoped_lock lock(file_.mutex);
    const auto find = [&]() -> std::optional<std::string> {
      Rows row = db_.Query("SELECT value FROM settings WHERE key = ?", key);
      return row.Next() ? std::optional(row.Bytes(0)) : std::nullopt;
    };
    // Looking first lets a reader do without the write lock.
    if (auto standing = find()) return *standing;
    file_.Change(
        [&] { return db_.Run("INSERT INTO settings VALUES (?, ?) ON CONFLICT DO NOTHING", key, value) > 0; });
    return find().value_or(value);
  }

  bool CreateDatabase(const DatabaseRecord& database) override {
    const std::scoped_lock lock(file_.mutex);
    return file_.Change([&] {
      return db_.Run("INSERT INTO databases (name, properties) VALUES (?, ?) ON CONFLICT DO NOTHING",
                     database.name, nlohmann::json(database.properties).dump()) > 0;
    });
  }

  std::optional<DatabaseRecord> FindDatabase(const std::string& name) override {
    const std::scoped_lock lock(file_.mutex);
    Rows row = db_.Query("SELECT name, properties FROM databases WHERE name = ?", name);
    if (!row.Next()) return std::nullopt;
    return DatabaseRecord{row.Bytes(0), nlohmann::json::parse(row.Bytes(1))};
  }

  std::vector<std::string> ListDatabases() override {
    const std::scoped_lock lock(file_.mutex);
    std::vector<std::string> names;
    for (Rows rows = db_.Query("SELECT name FROM databases ORDER BY name"); rows.Next();)
      names.push_back(rows.Bytes(0));
    return names;
  }

  bool CreateTable(const TableRecord& table) override {
    const std::scoped_lock lock(file_.mutex);
    return file_.Change([&] {
      Rows database = db_.Query("SELECT id FROM databases WHERE name = ?", table.name.database);
      if (!database.Next())
        throw Error(ErrorCode::kNotFound, "there is no database '" + table.name.database + "'");
      if (Rows same = db_.Query(std::string(kSelectTables) + "WHERE t.uuid = ?", table.uuid); same.Next()) {
        throw Error(ErrorCode::kAlreadyExists,
                    "the lake already has this table, as " + ToRecord(same).name.ToString());
      }
      return db_.Run(
                 "INSERT INTO tables (database_id, name, uuid, metadata_location, is_foreign, base_folder, "
                 "kind, location, definition) "
                 "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (database_id, name) DO NOTHING",
                 database.Number(0), table.name.table, table.uuid, table.metadata_location,
                 table.foreign ? 1 : 0, table.base_folder, static_cast<std::int64_t>(table.kind),
                 table.location, table.definition) > 0;
    });
  }

  std::optional<TableRecord> FindTable(const TableName& name) override {
    const std::scoped_lock lock(file_.mutex);
    Rows row =
        db_.Query(std::string(kSelectTables) + "WHERE d.name = ? AND t.name = ?", name.database, name.table);
    return row.Next() ? std::optional(ToRecord(row)) : std::nullopt;
  }

  std::vector<TableRecord> ListTables(const std::string& database) override {
    const std::scoped_lock lock(file_.mutex);
    std::vector<TableRecord> tables;
    Rows rows = db_.Query(std::string(kSelectTables) + "WHERE d.name = ? ORDER BY t.name", database);
    while (rows.Next()) tables.push_back(ToRecord(rows));
    return tables;
  }

  bool Redefine(const TableRecord& next, const std::string& expected) override {
    const std::scoped_lock lock(file_.mutex);
    return file_.Change([&] {
      return db_.Run("UPDATE tables SET definition = ?, location = ? WHERE uuid = ? AND definition = ?",
                     next.definition, next.location, next.uuid, expected) > 0;
    });
  }

  SwapResult Swap(const std::vector<PointerSwap>& swaps, const LedgerUpdate& ledger) override {
    const std::scoped_lock lock(file_.mutex);
    SwapResult result = SwapResult::kDone;
    file_.Change([&] {
      if (!SwapPointers(swaps)) {
        result = SwapResult::kTableChanged;
      } else if (!Record(ledger)) {
        result = SwapResult::kLedgerChanged;
      }
      return result == SwapResult::kDone;
    });
    return result;
  }

  std::vector<LedgerMark> FindMarks(const std::string& table_uuid, const std::string& head) override {
    const std::scoped_lock lock(file_.mutex);
    std::vector<LedgerMark> marks;
    Rows rows = db_.Query(
        "SELECT length, digest, open_ended, file, record_limit FROM ledger_marks "
        "WHERE table_id = (SELECT id FROM tables WHERE uuid = ?) AND head = ? ORDER BY length, rowid",
        table_uuid, Blob{head});
    while (rows.Next())
      marks.push_back(
          {head, rows.Number(0), rows.Bytes(1), rows.Number(2) != 0, rows.Bytes(3), rows.Number(4)});
    return marks;
  }

  bool HasSeen(const std::string& table_uuid, const SeenObject& object) override {
    const std::scoped_lock lock(file_.mutex);
    return db_
        .Query(
            "SELECT 1 FROM ledger_objects WHERE table_id = (SELECT id FROM tables WHERE uuid = ?) "
            "AND location = ? AND size = ? AND modified = ?",
            table_uuid, object.location, object.size, object.modified)
        .Next();
  }

 private:
  bool SwapPointers(const std::vector<PointerSwap>& swaps) {
    for (const PointerSwap& swap : swaps) {
      if (db_.Run("UPDATE tables SET metadata_location = ?, sequence_number = ? WHERE uuid = ? AND "
                  "metadata_location = ?",
                  swap.new_location, swap.new_sequence_number, swap.table_uuid,
                  swap.expected_location) == 0) {
        return false;
      }
    }
    return true;
  }

  bool MarksAreAsSeen(std::int64_t table_id, const std::vector<LedgerEntry>& entries) {
    std::unordered_map<std::string_view, std::int64_t> counts;
    for (const LedgerEntry& entry : entries) {
      const auto [count, is_new] = counts.try_emplace(entry.mark.head);
      if (is_new) {
        Rows row = db_.Query("SELECT count(*) FROM ledger_marks WHERE table_id = ? AND head = ?", table_id,
                             Blob{entry.mark.head});
        row.Next();
        count->second = row.Number(0);
      }
      if (count->second != entry.marks_seen) return false;
    }
    return true;
  }

  bool Record(const LedgerUpdate& ledger) {
    if (ledger.entries.empty() && ledger.objects.empty()) return true;
    Rows table = db_.Query("SELECT id, sequence_number FROM tables WHERE uuid = ?", ledger.table_uuid);
    if (!table.Next())
      throw Error(ErrorCode::kCatalog, "the catalog has no table with UUID " + ledger.table_uuid);
    const std::int64_t table_id = table.Number(0);
    const std::int64_t sequence_number = table.Number(1);

    if (!MarksAreAsSeen(table_id, ledger.entries)) return false;
    for (const LedgerEntry& entry : ledger.entries) {
      const LedgerMark& mark = entry.mark;
      db_.Run("INSERT INTO ledger_marks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", table_id, Blob{mark.head},
              mark.length, Blob{mark.digest}, mark.open_ended ? 1 : 0, mark.file, mark.record_limit,
              sequence_number);
    }
    for (const SeenObject& object : ledger.objects) {
      db_.Run("INSERT OR REPLACE INTO ledger_objects VALUES (?, ?, ?, ?, ?)", table_id, object.location,
              object.size, object.modified, sequence_number);
    }
    return true;
  }

  SqliteFile file_;
  sqlite::Connection& db_ = file_.db;
  std::unique_ptr<ExternalPartitions> partitions_ = OpenSqlitePartitions(file_);
};

}  // namespace

std::unique_ptr<Catalog> OpenSqliteCatalog(const std::filesystem::path& file) {
  const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) throw storage::SystemError("create the folder", folder.native(), failure.value());
  return std::make_unique<SqliteCatalog>(file);
}

}  // namespace tarn::catalog
