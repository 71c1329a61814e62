#include "catalog/integrity.h"

#include "catalog/sqlite_file.h"

namespace tarn::catalog {

Integrity CheckSqliteIntegrity(SqliteFile& file) {
  const std::scoped_lock lock(file.mutex);
  Integrity integrity;
  // Each gives one line of text a fault.
  constexpr std::string_view kChecks[] = {
      "SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'",
      R"(SELECT count(*) || ' of its rows in ' || "table" || ' belong to none in ' || parent
         FROM pragma_foreign_key_check GROUP BY "table", parent)",
      R"(SELECT 'the ledger''s entry for ''' || file || ''' is damaged' FROM ledger_marks
         WHERE length < 0 OR length(head) = 0 OR length(digest) = 0 LIMIT 100)",
  };
  try {
    for (const std::string_view check : kChecks) {
      for (sqlite::Rows rows = file.db.Query(check); rows.Next();) integrity.faults.push_back(rows.Bytes(0));
    }
    sqlite::Rows rows = file.db.Query(
        "SELECT t.uuid, max(l.sequence_number) FROM tables t JOIN (SELECT table_id, sequence_number FROM "
        "ledger_marks UNION ALL SELECT table_id, sequence_number FROM ledger_objects) l ON l.table_id = t.id "
        "GROUP BY t.uuid");
    while (rows.Next()) integrity.ledger_sequences[rows.Bytes(0)] = rows.Number(1);
  } catch (const Error& error) {
    integrity.faults.emplace_back(error.what());
  }
  return integrity;
}

}  // namespace tarn::catalog
