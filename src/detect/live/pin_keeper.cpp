#include "detect/live/pin_keeper.h"

#include <ranges>

#include "iceberg/change_metadata.h"
#include "iceberg/pins.h"

namespace tarn::detect {

using iceberg::Snapshot;
using iceberg::TableMetadata;

bool PinKeeper::Aim(const std::string& detector, const TableMetadata& table, const Cursor& from,
                    const Cursor& to) {
  const auto pin_for = [&](const Cursor& cursor) {
    const Snapshot* snapshot = FindSnapshot(table, cursor.snapshot_id);
    return snapshot == nullptr ? nullptr : PinFor(table, *snapshot);
  };
  const Snapshot* pin = pin_for(to);
  {
    const std::scoped_lock lock(mutex_);
    targets_[detector].push_back(
        {table.uuid, to.snapshot_id.value_or(0), pin == nullptr || pin != pin_for(from)});
  }
  if (pin != nullptr || !to.snapshot_id) return true;
  bool kept = true;
  Change(table.uuid, [&](TableMetadata& newest) {
    const Snapshot* snapshot = FindSnapshot(newest, to.snapshot_id);
    kept = snapshot != nullptr;
    return kept && Pin(newest, *snapshot, keep_ms_);
  });
  return kept;
}

void PinKeeper::Release(const std::string& detector) {
  const std::scoped_lock lock(mutex_);
  for (const Target& target : targets_[detector]) {
    if (target.leaves_pin) untidy_.insert(target.table_uuid);
  }
  targets_.erase(detector);
}

void PinKeeper::Review(const std::string& table_uuid) {
  const std::scoped_lock lock(mutex_);
  untidy_.insert(table_uuid);
}

void PinKeeper::Tidy(const ProgressStore& store, bool all) {
  // Held throughout, so that each snapshot that is needed is a cursor's or a target.
  const std::scoped_lock lock(mutex_);
  if (untidy_.empty() && !all) return;
  std::map<std::string, std::set<std::int64_t>> needed;
  for (const auto& [detector, progress] : store.ReadAll()) {
    for (const auto& [uuid, table] : progress.tables) {
      if (table.cursor.snapshot_id) needed[uuid].insert(*table.cursor.snapshot_id);
      if (all) untidy_.insert(uuid);
    }
  }
  for (const Target& target : std::views::join(std::views::values(targets_)))
    needed[target.table_uuid].insert(target.snapshot_id);
  while (!untidy_.empty()) {
    const std::string uuid = untidy_.extract(untidy_.begin()).value();
    try {
      Change(uuid, [&](TableMetadata& table) { return PinOnly(table, needed[uuid], keep_ms_); });
    } catch (const Error& error) {
      // A pass reports a table that cannot be read, and a pin that is left over lapses.
      if (error.code() == ErrorCode::kCatalog) throw;
    }
  }
}

void PinKeeper::Change(const std::string& table_uuid,
                       const std::function<bool(TableMetadata&)>& change) const {
  const auto lease = warehouse_.catalog().leases().Take();
  const std::optional<catalog::TableRecord> record = warehouse_.catalog().FindTableByUuid(table_uuid);
  if (!record || !record->managed()) return;
  iceberg::ChangeMetadata update(
      warehouse_.store(), [&](TableMetadata& table) { return table.uuid == table_uuid && change(table); });
  // Looking first spares the catalog a transaction.
  std::optional<iceberg::TableVersion> version = warehouse_.Load(record->name);
  if (version && change(version->metadata)) static_cast<void>(warehouse_.Commit({{record->name, &update}}));
}

}  // namespace tarn::detect
