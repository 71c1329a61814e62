#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "catalog/joint_ledger.h"
#include "catalog/sql/parts.h"

namespace tarn::catalog::sql {
namespace {

/// A commit may have a hundred thousand inputs, and every writer waits while it asks a server about them.
constexpr std::size_t kHeadsAtOnce = 128;

void ForgetAfter(Connection& db, const std::string& uuid, std::int64_t sequence_number) {
  WriteSetting(db, "rollbacks", std::to_string(ReadRollbacks(db) + 1));
  for (const std::string ledger : {"ledger_marks", "ledger_objects", "ledger_checkpoints"}) {
    db.Send("DELETE FROM " + ledger +
                " WHERE table_id = (SELECT id FROM tables WHERE uuid = ?) AND sequence_number > ?",
            uuid, sequence_number);
  }
}

bool SwapPointers(Connection& db, const std::vector<PointerSwap>& swaps) {
  for (const PointerSwap& swap : swaps) {
    if (db.Run("UPDATE tables SET metadata_location = ?, sequence_number = ? "
               "WHERE uuid = ? AND metadata_location = ?",
               swap.new_location, swap.new_sequence_number, swap.table_uuid, swap.expected_location) == 0) {
      return false;
    }
    if (swap.rolled_back_to) ForgetAfter(db, swap.table_uuid, *swap.rolled_back_to);
  }
  return true;
}

bool MarksAreAsSeen(Connection& db, std::int64_t table_id, const std::vector<LedgerEntry>& entries) {
  const std::string sql =
      fmt::format("SELECT head, count(*) FROM ledger_marks WHERE table_id = ? AND head IN ({}) GROUP BY head",
                  fmt::join(std::string(kHeadsAtOnce, '?'), ", "));
  std::unordered_map<std::string_view, std::int64_t> counts;
  for (const LedgerEntry& entry : entries) counts.try_emplace(entry.mark.head);
  for (auto next = counts.begin(); next != counts.end();) {
    std::vector<Value> values(1, Value(table_id));
    for (; next != counts.end() && values.size() <= kHeadsAtOnce; ++next)
      values.emplace_back(Blob{next->first});
    values.resize(1 + kHeadsAtOnce, Value(values.back()));
    for (Rows rows = db.QueryWith(sql, values); rows.Next();) counts.at(rows.Bytes(0)) = rows.Number(1);
  }
  return std::ranges::all_of(
      entries, [&](const LedgerEntry& entry) { return counts.at(entry.mark.head) == entry.marks_seen; });
}

bool Record(Connection& db, const LedgerUpdate& ledger) {
  if (ledger.empty()) return true;
  if (IsJoint(ledger))
    return std::ranges::all_of(SplitLedger(ledger),
                               [&](const LedgerUpdate& part) { return Record(db, part); });
  if (ledger.rollbacks_seen && *ledger.rollbacks_seen != ReadRollbacks(db)) return false;
  Rows table = db.Query("SELECT id, sequence_number FROM tables WHERE uuid = ?", ledger.table_uuid);
  if (!table.Next())
    throw Error(ErrorCode::kCatalog, "the table with UUID " + ledger.table_uuid + " has been dropped");
  const std::int64_t table_id = table.Number(0);
  const std::int64_t sequence_number = table.Number(1);

  if (!MarksAreAsSeen(db, table_id, ledger.entries)) return false;
  for (const LedgerEntry& entry : ledger.entries) {
    const LedgerMark& mark = entry.mark;
    db.Send("INSERT INTO ledger_marks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", table_id, Blob{mark.head},
            mark.length, Blob{mark.digest}, mark.open_ended ? 1 : 0, mark.file, mark.record_limit,
            sequence_number);
  }
  for (const SeenObject& object : ledger.objects) {
    db.Send(
        "INSERT INTO ledger_objects VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (table_id, hashed(location)) "
        "DO UPDATE SET size = ?3, modified = ?4, sequence_number = ?5",
        table_id, object.location, object.size, object.modified, sequence_number);
  }
  for (const Checkpoint& checkpoint : ledger.checkpoints) {
    if (ReadCheckpoint(db, ledger.table_uuid, checkpoint.key) != checkpoint.expected) return false;
    db.Send(
        "INSERT INTO ledger_checkpoints VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (table_id, hashed(key)) "
        "DO UPDATE SET value = ?3, time = ?4, sequence_number = ?5",
        table_id, checkpoint.key, checkpoint.value, Now(), sequence_number);
  }
  return true;
}

}  // namespace

std::int64_t ReadRollbacks(Connection& db) {
  return std::strtoll(ReadSetting(db, "rollbacks").value_or("0").c_str(), nullptr, 10);
}

std::vector<LedgerMark> ReadMarks(Connection& db, const std::string& table_uuid, const std::string& head) {
  std::vector<LedgerMark> marks;
  Rows rows = db.Query(
      "SELECT length, digest, open_ended, file, record_limit FROM ledger_marks "
      "WHERE table_id = (SELECT id FROM tables WHERE uuid = ?) AND head = ? ORDER BY length, rowid",
      table_uuid, Blob{head});
  while (rows.Next())
    marks.push_back(
        {head, rows.Number(0), rows.Bytes(1), rows.Number(2) != 0, rows.Bytes(3), rows.Number(4)});
  return marks;
}

bool IsSeen(Connection& db, const std::string& table_uuid, const SeenObject& object) {
  return db.Number(
             "SELECT 1 FROM ledger_objects WHERE table_id = (SELECT id FROM tables WHERE uuid = ?) "
             "AND hashed(location) = hashed(?) AND size = ? AND modified = ?",
             table_uuid, object.location, object.size, object.modified) == 1;
}

std::optional<std::string> ReadCheckpoint(Connection& db, const std::string& table_uuid,
                                          const std::string& key) {
  Rows row = db.Query(
      "SELECT value FROM ledger_checkpoints "
      "WHERE table_id = (SELECT id FROM tables WHERE uuid = ?) AND hashed(key) = hashed(?)",
      table_uuid, key);
  return row.Next() ? std::optional(row.Bytes(0)) : std::nullopt;
}

SwapResult SwapAndRecord(Connection& db, const std::vector<PointerSwap>& swaps, const LedgerUpdate& ledger) {
  if (!SwapPointers(db, swaps)) return SwapResult::kTableChanged;
  if (!Record(db, ledger)) return SwapResult::kLedgerChanged;
  for (const Arrival& arrival : ledger.arrivals) RecordArrival(db, arrival);
  return SwapResult::kDone;
}

}  // namespace tarn::catalog::sql
