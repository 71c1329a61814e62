#include "ingest/input/pending_ledger.h"

#include "base/error.h"

namespace tarn::ingest {

std::vector<catalog::LedgerMark> PendingLedger::Claim(const std::string& head) {
  std::unique_lock lock(mutex_);
  const auto [place, added] = heads_.try_emplace(head);
  Head& entry = place->second;
  if (added) entry.committed = catalog_.FindMarks(update_.table_uuid, head);
  released_.wait(lock, [&] { return !entry.claimed || abandoned_; });
  if (abandoned_) throw Error(ErrorCode::kCancelled, "cancelled");
  entry.claimed = true;
  std::vector<catalog::LedgerMark> marks = entry.committed;
  for (const std::size_t index : entry.entries) marks.push_back(update_.entries[index].mark);
  return marks;
}

void PendingLedger::Release(const std::string& head, const std::optional<catalog::LedgerMark>& mark) {
  const std::scoped_lock lock(mutex_);
  Head& entry = heads_.at(head);
  entry.claimed = false;
  if (mark) {
    entry.entries.push_back(update_.entries.size());
    update_.entries.push_back({*mark, static_cast<std::int64_t>(entry.committed.size())});
  }
  released_.notify_all();
}

void PendingLedger::Abandon() {
  const std::scoped_lock lock(mutex_);
  abandoned_ = true;
  released_.notify_all();
}

void PendingLedger::Add(catalog::LedgerEntry entry) {
  const std::scoped_lock lock(mutex_);
  update_.entries.push_back(std::move(entry));
}

void PendingLedger::NoteSeen(catalog::SeenObject object) {
  const std::scoped_lock lock(mutex_);
  update_.objects.push_back(std::move(object));
}

}  // namespace tarn::ingest
