#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "catalog/warehouse.h"
#include "detect/live/backlog.h"

// What live detection keeps in the catalog, as checkpoints of system.alerts.
namespace tarn::detect {

struct TableProgress {
  Cursor cursor;
  /// Since when the detector has not asked for the table, for a reason that may pass. Otherwise 0.
  Micros paused = 0;
  /// When history that it had not seen was last found to be gone, or 0.
  Micros lost = 0;
  /// If it began past stored events, the time before which those were committed. Otherwise 0.
  Micros began = 0;

  bool operator==(const TableProgress&) const = default;
};

/// One detector's.
struct Progress {
  /// By UUID.
  std::map<std::string, TableProgress> tables;
  /// All tables that the lake had when it last looked. Any other is new, and starts from empty.
  std::set<std::string> known;
  /// While a known table may still be waiting for a cursor, the time at which that is to start. Otherwise 0.
  Micros since = 0;
  /// A time at which it wanted no other tables, so that a later process knows where to start in one.
  Micros looked = 0;
  /// Tells whether its rules have been changed.
  std::string edition;
  std::string memo;
  /// Its last committed pass.
  Micros passed = 0;

  bool operator==(const Progress&) const = default;
};

/// A checkpoint as it was read, from which the next one is made.
template <typename Value>
struct Stored {
  std::string key;
  std::optional<std::string> text;
  /// Nothing if there is none.
  std::optional<Value> value;

  catalog::Checkpoint Replace(const std::optional<Value>& next) const;
};

/// The detectors that have a Progress, each with the time since when it has been missing, or 0.
using Roster = std::map<std::string, Micros>;

class ProgressStore {
 public:
  /// Nothing if detection has never run on the lake.
  static std::optional<ProgressStore> Find(const catalog::Warehouse& warehouse);
  static ProgressStore FindOrCreate(const catalog::Warehouse& warehouse);

  Stored<Progress> ReadProgress(const std::string& detector) const;
  Stored<Roster> ReadRoster() const;
  /// Of each detector on the roster.
  std::map<std::string, Progress> ReadAll() const;
  /// False, with nothing stored, if another process has moved one of them.
  [[nodiscard]] bool Commit(std::vector<catalog::Checkpoint> checkpoints) const;

 private:
  ProgressStore(const catalog::Warehouse& warehouse, std::string uuid)
      : warehouse_(&warehouse), uuid_(std::move(uuid)) {}

  template <typename Value>
  Stored<Value> Read(const std::string& key) const;

  const catalog::Warehouse* warehouse_;
  std::string uuid_;
};

}  // namespace tarn::detect
