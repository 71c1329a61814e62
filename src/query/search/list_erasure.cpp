#include "query/search/list_erasure.h"

#include <map>

#include "base/text.h"
#include "query/search/saved_lists.h"

namespace tarn::query::search {
namespace {

class SavedLists final : public upkeep::ErasableStore {
 public:
  explicit SavedLists(const upkeep::Erasure& erasure) : erasure_(erasure) {}

  void Survey() override {
    if (!erasure_.request.confirmed) Erase();
  }

  bool Erase() override {
    catalog::FactStore& store = erasure_.warehouse.catalog().facts();
    while (!erasure_.mentions.empty()) {
      erasure_.CheckCancelled();
      try {
        policy::Draft facts(store);
        const std::map<std::string, std::int64_t> found = TakeOut(facts);
        if (found.empty()) break;
        if (erasure_.request.confirmed && !store.Change(facts.Change())) continue;
        for (const auto& [name, count] : found) erased_[name] += count;
        return true;
      } catch (const policy::StaleDraft&) {
        continue;
      }
    }
    return false;
  }

  void Purge() override {}

  void Report(std::vector<upkeep::ErasureItem>& items) const override {
    for (const auto& [name, count] : erased_) {
      items.push_back({"list", name, erasure_.status(), count, 0,
                       Counted(count, "indicator") + ", for which it will no longer watch"});
    }
  }

 private:
  bool HasValue(const Indicator& entry) const {
    // A short name or a number tells little inside other text, but much as a whole entry.
    const bool whole =
        entry.value.size() < 4 || entry.value.find_first_not_of("0123456789") == std::string::npos;
    return erasure_.mentions.Any(entry.given + "\n" + entry.value, /*related=*/whole);
  }

  std::map<std::string, std::int64_t> TakeOut(policy::Draft& facts) const {
    std::map<std::string, std::int64_t> found;
    for (SavedList& list : AllLists(facts)) {
      std::vector<Indicator> entries = EntriesOf(facts, list.name);
      const auto count = std::erase_if(entries, [&](const Indicator& entry) { return HasValue(entry); });
      if (count == 0) continue;
      found[list.name] = static_cast<std::int64_t>(count);
      list.saved_by = erasure_.activity.event().principal;
      StoreList(facts, list, &entries);
    }
    return found;
  }

  const upkeep::Erasure& erasure_;
  std::map<std::string, std::int64_t> erased_;
};

}  // namespace

std::unique_ptr<upkeep::ErasableStore> SavedListStore(upkeep::Erasure& erasure) {
  return std::make_unique<SavedLists>(erasure);
}

}  // namespace tarn::query::search
