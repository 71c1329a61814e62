#include "query/saved/saved_queries.h"

#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "upkeep/erase/store.h"

namespace tarn::query {
namespace {

using nlohmann::json;

class SavedQueries final : public upkeep::ErasableStore {
 public:
  explicit SavedQueries(const upkeep::Erasure& erasure) : erasure_(erasure) {}

  void Survey() override {
    if (!erasure_.request.confirmed) Erase();
  }

  bool Erase() override {
    catalog::FactStore& store = erasure_.warehouse.catalog().facts();
    while (true) {
      erasure_.CheckCancelled();
      auto [version, facts] = store.Find({{.kind = kSavedQueryFact}});
      std::erase_if(facts, [&](const catalog::Fact& fact) {
        return !erasure_.mentions.Any(fact.key + "\n" + ReadSavedQuery(fact).sql, /*related=*/false);
      });
      if (facts.empty()) return false;
      if (erasure_.request.confirmed && !store.Change({.expected_version = version, .removed = facts}))
        continue;
      for (const catalog::Fact& fact : facts) ++erased_[fact.subject];
      return true;
    }
  }

  void Purge() override {}

  void Report(std::vector<upkeep::ErasureItem>& items) const override {
    // By principal, since a query's name may be the value.
    for (const auto& [principal, count] : erased_) {
      items.push_back({"saved-queries", principal, erasure_.status(), count, 0,
                       Counted(count, "text") + " with one of the values"});
    }
  }

 private:
  const upkeep::Erasure& erasure_;
  std::map<std::string, std::int64_t> erased_;
};

}  // namespace

catalog::Fact ToFact(const std::string& principal, const SavedQuery& query) {
  return {
      kSavedQueryFact, "saved queries", principal, query.name,
      json{{"sql", query.sql}, {"saved", query.saved}}.dump(-1, ' ', false, json::error_handler_t::replace)};
}

SavedQuery ReadSavedQuery(const catalog::Fact& fact) {
  try {
    const json body = json::parse(fact.body);
    return {fact.key, body.at("sql"), body.at("saved")};
  } catch (const json::exception&) {
    throw Error(ErrorCode::kCorrupt, "a saved query of " + fact.subject + " is damaged");
  }
}

std::unique_ptr<upkeep::ErasableStore> SavedQueryStore(upkeep::Erasure& erasure) {
  return std::make_unique<SavedQueries>(erasure);
}

}  // namespace tarn::query
