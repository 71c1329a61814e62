#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/time.h"
#include "detect/rule.h"

namespace tarn::detect {

/// What a rule read of a table. Its alerts show only to those who may read as much.
struct TableUse {
  std::string name;  ///< DATABASE.TABLE.
  std::string uuid;
  bool whole = false;
  /// Unless it is whole: each leaf that decides a match, or whose value a match carries.
  std::set<int> field_ids;
};

using TableUsePtr = std::shared_ptr<const TableUse>;

struct EventField {
  std::string name;  ///< As the rule spells it.
  /// An expression of Tarn's SQL, over the event's table, that is this text. Empty if there is none.
  std::string column;
  std::string value;
};

struct Event {
  TableUsePtr table;
  Micros ts = 0;
  std::string uid;  ///< Its `metadata.uid`, if it has one.
  /// Those that the rule tests or carries, unless they are absent.
  std::vector<EventField> fields;
};

struct Match {
  RulePtr rule;
  /// Of a correlation, the last one, with the group's values as its fields.
  Event event;
  /// Of a correlation: others in its window, the latest first and not all of a long one.
  std::vector<Event> earlier;
  /// Any other tables that decided it.
  std::vector<TableUsePtr> also_read;
};

using MatchSink = std::function<void(Match)>;

}  // namespace tarn::detect
