#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "detect/live/progress.h"

namespace tarn::detect {

/// Keeps the tables' pins (iceberg/pins.h) where the cursors are. Thread-safe.
class PinKeeper {
 public:
  PinKeeper(const catalog::Warehouse& warehouse, Micros keep)
      : warehouse_(warehouse), keep_ms_(keep / kMicrosPerMilli) {}

  /// Pins the snapshot that a cursor is about to move to. False if it has expired since `table` was read.
  [[nodiscard]] bool Aim(const std::string& detector, const iceberg::TableMetadata& table, const Cursor& from,
                         const Cursor& to);
  /// Once the detector's cursors have moved, or will not.
  void Release(const std::string& detector);
  /// Says that a table has lost a cursor.
  void Review(const std::string& table_uuid);
  /// Removes the pins that cursors have left behind. With `all`, it looks at each table that has a cursor.
  void Tidy(const ProgressStore& store, bool all);

 private:
  struct Target {
    std::string table_uuid;
    std::int64_t snapshot_id = 0;
    bool leaves_pin = false;
  };

  /// Passes over a table that is gone or not ours.
  void Change(const std::string& table_uuid,
              const std::function<bool(iceberg::TableMetadata&)>& change) const;

  const catalog::Warehouse& warehouse_;
  const std::int64_t keep_ms_;
  std::mutex mutex_;
  std::map<std::string, std::vector<Target>> targets_;
  std::set<std::string> untidy_;
};

}  // namespace tarn::detect
