#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "policy/guard.h"
#include "query/search/indicator.h"

// Saved lists are facts of the catalog, so every server sees a change at once, and it is stored together with
// its audit record. This is a stored format: only ever add to it.
namespace tarn::query::search {

/// Scope "list:NAME"; body, one entry a line. Apart from the rest, which is read far more often.
inline constexpr const char* kEntriesFact = "list entries";
/// Scope "lists"; subject, who may read it; key, its name.
inline constexpr const char* kListReaderFact = "list reader";
/// The level of a list that raises no alerts.
inline constexpr const char* kNoAlerts = "off";

struct SavedList {
  /// In lower case.
  std::string name;
  std::string description;
  std::string level = "medium";
  /// Events with one indicator share an alert for so long.
  Micros window = kMicrosPerHour;
  std::int64_t count = 0;
  std::int64_t version = 0;
  Micros saved = 0;
  std::string saved_by;
  /// The users and roles who, beside administrators, may read it and search with it.
  std::vector<std::string> readers;
};

/// By name. These check no right, and throw kCorrupt.
std::vector<SavedList> AllLists(const policy::Draft& facts);
std::vector<SavedList> AllLists(catalog::FactStore& store);
std::vector<Indicator> EntriesOf(const policy::Draft& facts, const std::string& name);

/// As its next version. Without `entries`, those stay as they are.
void StoreList(policy::Draft& facts, SavedList& list, const std::vector<Indicator>* entries);
void RemoveList(policy::Draft& facts, const std::string& name);

/// Those that the principal may read. Only an administrator learns who else may.
std::vector<SavedList> ListsFor(const policy::Draft& facts, const std::string& principal);
/// The same for the caller, whose identity policy must allow it too.
std::vector<SavedList> VisibleLists(policy::Guard& guard);
/// Throws kNotFound, also for one that the caller may not read.
std::vector<Indicator> RequireEntries(policy::Guard& guard, const std::string& name);
Error NoSuchList(const std::string& name);

}  // namespace tarn::query::search
