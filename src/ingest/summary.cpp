#include "ingest/summary.h"

#include <algorithm>

namespace tarn::ingest {

void AddSummary(const Summary& part, Summary& whole) {
  for (const auto count :
       {&Summary::files, &Summary::skipped_files, &Summary::failed_files, &Summary::records, &Summary::stored,
        &Summary::quarantined, &Summary::dropped, &Summary::duplicates, &Summary::bytes_read,
        &Summary::data_files, &Summary::data_bytes, &Summary::dropped_fields, &Summary::hashed_fields,
        &Summary::redacted_fields, &Summary::originals_kept, &Summary::archived_files})
    whole.*count += part.*count;
  whole.failures.insert(whole.failures.end(), part.failures.begin(), part.failures.end());
  whole.warnings.insert(whole.warnings.end(), part.warnings.begin(), part.warnings.end());
  whole.unplaced.insert(whole.unplaced.end(), part.unplaced.begin(), part.unplaced.end());
  std::ranges::sort(whole.tables, {}, &TableCount::table);
  for (const TableCount& table : part.tables) {
    auto known = std::ranges::lower_bound(whole.tables, table.table, {}, &TableCount::table);
    if (known == whole.tables.end() || known->table != table.table)
      known = whole.tables.insert(known, {table.table});
    known->stored += table.stored;
  }
  std::vector<ReasonCount>& reasons = whole.quarantine_reasons;
  for (const ReasonCount& reason : part.quarantine_reasons) {
    auto known = std::ranges::find(reasons, reason.reason, &ReasonCount::reason);
    if (known == reasons.end()) known = reasons.insert(known, {reason.reason});
    known->records += reason.records;
  }
  std::ranges::stable_sort(reasons, std::greater(), &ReasonCount::records);
}

void AddMemberSummary(Summary part, Summary& whole) {
  if (part.stored > 0) part.tables = {{part.table, part.stored}};
  AddSummary(part, whole);
}

}  // namespace tarn::ingest
