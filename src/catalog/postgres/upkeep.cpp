#include "catalog/postgres/upkeep.h"

#include <fmt/format.h>

#include <thread>

#include "catalog/sql/database.h"

namespace tarn::catalog::postgres {
namespace {

constexpr auto kReaderPatience = std::chrono::seconds(10);

// Whatever may see the rows that a transaction up to ?1 deleted makes even VACUUM FULL keep them. This
// session's own snapshot stands for the writers in all databases. Autovacuum, which has no user, keeps
// nothing.
constexpr std::string_view kCountOldReaders = R"(
  SELECT count(*) FROM (
    SELECT backend_xmin FROM pg_stat_activity
    WHERE usesysid IS NOT NULL AND coalesce(datname = current_database(), true)
    UNION ALL SELECT s.xmin FROM pg_replication_slots s) readers
  WHERE age(backend_xmin) >= age(encode(?1, 'escape')::xid))";

bool WaitForOldReaders(Connection& db) {
  sql::Rows now = db.Query("SELECT pg_current_xact_id()::xid::text");
  now.Next();
  const auto deadline = std::chrono::steady_clock::now() + kReaderPatience;
  while (db.Number(kCountOldReaders, now.Bytes(0)) > 0) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return true;
}

void Rewrite(Connection& db, std::string_view table) {
  constexpr std::string_view kFile = "SELECT pg_relation_filenode(encode(?, 'escape')::regclass)";
  const std::int64_t before = db.Number(kFile, table);
  db.RunScript(fmt::format("VACUUM FULL {}", table));
  // It skips another's table with only a warning.
  if (db.Number(kFile, table) == before) {
    throw Failure(db.options(), fmt::format("its table {} was not rewritten", table),
                  "the user that tarn.yml names must own the schema's tables");
  }
}

struct Reference {
  std::string_view table;
  std::string_view column;
  std::string_view parent;
};

constexpr auto kReferences = std::to_array<Reference>({
    {"tables", "database_id", "databases"},
    {"ledger_marks", "table_id", "tables"},
    {"ledger_objects", "table_id", "tables"},
    {"ledger_checkpoints", "table_id", "tables"},
    {"arrivals", "table_id", "tables"},
    {"partitions", "table_id", "tables"},
    {"partition_indexes", "table_id", "tables"},
    {"partition_index_entries", "index_id", "partition_indexes"},
    {"partition_index_entries", "partition_id", "partitions"},
});

}  // namespace

bool Scrub(Connection& db) {
  db.set_patience(kLengthyPatience);
  if (!WaitForOldReaders(db)) return false;
  // Every reader of a table waits behind a rewrite that waits for it.
  db.RunScript("SET lock_timeout = '5s'");
  try {
    for (const std::string_view table : sql::kTables) {
      // These may be very large, and have only hashes and names of input files, which erasure leaves.
      if (table != "ledger_marks" && table != "ledger_objects") Rewrite(db, table);
    }
    return true;
  } catch (const Error&) {
    if (!db.locked_out()) throw;
    return false;
  }
}

// A restore or a replica may have gone round the foreign keys.
void FindDamage(sql::Connection& db, std::vector<std::string>& faults) {
  for (const std::string_view table : sql::kTables)
    db.Run(fmt::format("SELECT count(t::text) FROM {} t", table));
  for (const auto& [table, column, parent] : kReferences) {
    const std::int64_t strays = db.Number(
        fmt::format("SELECT count(*) FROM {} t WHERE NOT EXISTS (SELECT FROM {} p WHERE p.id = t.{})", table,
                    parent, column));
    if (strays > 0)
      faults.push_back(fmt::format("{} of its rows in {} belong to none in {}", strays, table, parent));
  }
  if (db.Number("SELECT count(*) FROM fact_version") != 1)
    faults.emplace_back("the policy's version is damaged");
}

}  // namespace tarn::catalog::postgres
