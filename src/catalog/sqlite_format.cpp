#include "catalog/sqlite_format.h"

#include <fmt/format.h>

#include <array>

#include "catalog/sql/database.h"

namespace tarn::catalog {
namespace {

constexpr std::int64_t kApplicationId = 0x5461726e;  // "Tarn"
/// Of a file whose lake has gone to PostgreSQL. Earlier releases take it for another program's.
constexpr std::int64_t kMovedApplicationId = 0x5461724d;  // "TarM"

// Only ever append: lakes in use have run the scripts that are here. postgres/format.cpp has the same tables.
constexpr auto kMigrations = std::to_array<std::string_view>({R"(
  CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

  CREATE TABLE databases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL COLLATE NOCASE UNIQUE,
    properties TEXT NOT NULL DEFAULT '{}'
  ) STRICT;

  CREATE TABLE tables (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    database_id INTEGER NOT NULL REFERENCES databases,
    name TEXT NOT NULL COLLATE NOCASE,
    uuid TEXT NOT NULL UNIQUE,
    metadata_location TEXT NOT NULL,
    sequence_number INTEGER NOT NULL DEFAULT 0,
    is_foreign INTEGER NOT NULL DEFAULT 0,
    base_folder TEXT NOT NULL DEFAULT '',
    kind INTEGER NOT NULL DEFAULT 0,
    location TEXT NOT NULL DEFAULT '',
    definition TEXT NOT NULL DEFAULT '',
    UNIQUE (database_id, name)
  ) STRICT;

  -- In both ledger tables, sequence_number is the table's after the commit that wrote the row.
  CREATE TABLE ledger_marks (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    head BLOB NOT NULL,
    length INTEGER NOT NULL,
    digest BLOB NOT NULL,
    open_ended INTEGER NOT NULL,
    file TEXT NOT NULL,
    record_limit INTEGER NOT NULL,
    sequence_number INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX ledger_marks_by_head ON ledger_marks (table_id, head);

  CREATE TABLE ledger_objects (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    location TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    sequence_number INTEGER NOT NULL,
    PRIMARY KEY (table_id, location)
  ) STRICT, WITHOUT ROWID;

  -- A key is the partition's values as bytes that sort as they do. `month=4` and `month=04` share one.
  CREATE TABLE partitions (
    id INTEGER PRIMARY KEY,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    key BLOB NOT NULL,
    name TEXT NOT NULL,
    location TEXT NOT NULL
  ) STRICT;
  CREATE INDEX partitions_by_key ON partitions (table_id, key);

  -- `positions` is a JSON array of places among the table's partition keys.
  CREATE TABLE partition_indexes (
    id INTEGER PRIMARY KEY,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    name TEXT NOT NULL COLLATE NOCASE,
    positions TEXT NOT NULL,
    UNIQUE (table_id, name)
  ) STRICT;

  CREATE TABLE partition_index_entries (
    index_id INTEGER NOT NULL REFERENCES partition_indexes ON DELETE CASCADE,
    key BLOB NOT NULL,
    partition_id INTEGER NOT NULL REFERENCES partitions ON DELETE CASCADE,
    PRIMARY KEY (index_id, key, partition_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX partition_index_entries_by_partition ON partition_index_entries (partition_id);
)",
                                                              R"(
  ALTER TABLE tables ADD COLUMN author TEXT NOT NULL DEFAULT '';

  CREATE TABLE facts (
    scope TEXT NOT NULL,
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (scope, subject, kind, key)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX facts_by_subject ON facts (subject, kind);
  CREATE INDEX facts_by_kind ON facts (kind, scope);
  CREATE TABLE fact_version (version INTEGER NOT NULL) STRICT;
  INSERT INTO fact_version VALUES (0);

  CREATE TABLE audit (
    sequence INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    principal TEXT NOT NULL,
    query_id TEXT NOT NULL,
    record TEXT NOT NULL,
    hash TEXT NOT NULL,
    text TEXT NOT NULL,
    result_location TEXT NOT NULL
  ) STRICT;
  CREATE INDEX audit_by_query ON audit (query_id) WHERE query_id != '';

  CREATE TABLE workgroup_usage (
    workgroup TEXT PRIMARY KEY,
    statements INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    bytes_scanned INTEGER NOT NULL,
    milliseconds INTEGER NOT NULL
  ) STRICT;
)",
                                                              R"(
  CREATE TABLE ledger_checkpoints (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    time INTEGER NOT NULL,
    sequence_number INTEGER NOT NULL,
    PRIMARY KEY (table_id, key)
  ) STRICT, WITHOUT ROWID;
)",
                                                              R"(
  CREATE TABLE arrivals (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    time INTEGER NOT NULL,
    events INTEGER NOT NULL,
    least_lag INTEGER NOT NULL,
    greatest_lag INTEGER NOT NULL,
    PRIMARY KEY (table_id, time)
  ) STRICT, WITHOUT ROWID;
)"});

void NoteDestination(sqlite::Connection& connection, const std::string& lake_id,
                     const std::string& destination) {
  connection.RunScript(fmt::format(
      "PRAGMA application_id = {}; DROP TABLE IF EXISTS moved; CREATE TABLE moved (lake_id, destination)",
      kMovedApplicationId));
  connection.Run("INSERT INTO moved VALUES (?, ?)", lake_id, destination);
}

struct Header {
  std::int64_t format = 0;
  std::int64_t application = 0;
  bool empty = false;
};

Header ReadHeader(sqlite::Connection& connection) {
  // One statement, so that all three are from the same moment.
  sql::Rows row = connection.Query(
      "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) "
      "FROM pragma_user_version, pragma_application_id");
  row.Next();
  return {row.Number(0), row.Number(1), row.Number(0) == 0 && row.Number(2) == 0};
}

}  // namespace

Error NotInFile(const std::string& name, const CatalogFile& file) {
  if (file.state == CatalogFile::State::kMoving) {
    return {ErrorCode::kCatalog, fmt::format("the move of '{}' to {} was cut short", name, file.destination),
            Hint{"run `tarn catalog move` again"}};
  }
  return {ErrorCode::kCatalog, fmt::format("this lake's catalog is {}, not '{}'", file.destination, name),
          Hint{"name that in the `catalog` section of tarn.yml"}};
}

CatalogFile InspectFile(sqlite::Connection& connection) {
  using State = CatalogFile::State;
  const Header header = ReadHeader(connection);
  if (header.application != kMovedApplicationId) return {header.empty ? State::kEmpty : State::kLake};
  sql::Rows row = connection.Query("SELECT lake_id, destination FROM moved");
  row.Next();
  return {header.format == 0 ? State::kMoved : State::kMoving, row.Bytes(0), row.Bytes(1)};
}

CatalogFile InspectCatalogFile(const std::filesystem::path& file) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(file, failure);
  if (size == 0 || failure == std::errc::no_such_file_or_directory) return {};
  sqlite::Connection connection(file);
  return InspectFile(connection);
}

void PointFileAt(const std::filesystem::path& file, const std::string& lake_id,
                 const PostgresOptions& server) {
  sqlite::Connection connection(file);
  connection.Transact([&] {
    if (!ReadHeader(connection).empty) return false;
    NoteDestination(connection, lake_id, Describe(server));
    return true;
  });
}

void FreezeFile(sqlite::Connection& connection, const std::string& lake_id, const std::string& destination) {
  connection.Transact([&] {
    NoteDestination(connection, lake_id, destination);
    return true;
  });
}

void EmptyFile(sqlite::Connection& connection) {
  connection.RunScript("PRAGMA foreign_keys = OFF");
  connection.Transact([&] {
    for (const std::string_view table : sql::kTables)
      connection.RunScript(fmt::format("DROP TABLE IF EXISTS {}", table));
    return true;
  });
  if (!connection.Rebuild()) throw Error(ErrorCode::kCatalog, "the old catalog's log could not be emptied");
  // Last, so that a run which is cut short leaves the rest to the next.
  connection.RunScript("PRAGMA user_version = 0");
}

std::int64_t CheckFormat(sqlite::Connection& connection, std::int64_t newest, const std::string& name) {
  const auto [format, application, empty] = ReadHeader(connection);
  if (application == kMovedApplicationId) throw NotInFile(name, InspectFile(connection));
  if (!empty && (application != kApplicationId || format < 0)) {
    throw Error(ErrorCode::kCatalog, fmt::format("'{}' is not a Tarn catalog", name));
  }
  if (format > newest) {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("the catalog '{}' has format {}, and this Tarn reads up to format {}", name,
                            format, newest),
                Hint{"use a newer release of Tarn"});
  }
  return format;
}

std::span<const std::string_view> CatalogMigrations() { return kMigrations; }

void Migrate(sqlite::Connection& connection, std::span<const std::string_view> migrations,
             const std::string& name) {
  const std::int64_t newest = std::ssize(migrations);
  if (CheckFormat(connection, newest, name) == newest) return;
  if (connection.read_only()) connection.MoveToMemory();
  connection.Transact([&] {
    // Another process may have migrated while we waited for the lock.
    const auto format = static_cast<std::size_t>(CheckFormat(connection, newest, name));
    for (const std::string_view script : migrations.subspan(format))
      connection.RunScript(std::string(script));
    connection.RunScript(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, newest));
    return true;
  });
  if (connection.read_only()) connection.RunScript("PRAGMA query_only = ON");
}

}  // namespace tarn::catalog
