#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/time.h"
#include "catalog/fact_store.h"

namespace tarn::upkeep {
class ErasableStore;
struct Erasure;
}  // namespace tarn::upkeep

// Saved queries are facts of the catalog, and go with their principal. This is a stored format.
namespace tarn::query {

/// Scope "saved queries"; subject, whose it is; key, its name; body, JSON.
inline constexpr const char* kSavedQueryFact = "saved query";

struct SavedQuery {
  std::string name;
  std::string sql;
  Micros saved = 0;
};

catalog::Fact ToFact(const std::string& principal, const SavedQuery& query);
/// Throws kCorrupt.
SavedQuery ReadSavedQuery(const catalog::Fact& fact);

/// Those that have one of the condition's values. Must not outlive the erasure.
std::unique_ptr<upkeep::ErasableStore> SavedQueryStore(upkeep::Erasure& erasure);

}  // namespace tarn::query
