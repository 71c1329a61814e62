#include "lake/saved_queries.h"

#include <fmt/format.h>

#include <algorithm>

#include "lake/admission.h"
#include "lake/state.h"
#include "policy/names.h"

namespace tarn::lake {
namespace {

using query::SavedQuery;

constexpr std::size_t kLongestSql = 64 * kKiB;
constexpr std::size_t kMostQueries = 500;

catalog::FactQuery OwnQueries(const Lake& lake) {
  return {.kind = query::kSavedQueryFact, .subject = lake.principal()};
}

void Edit(const Lake& lake, const char* action, const std::string& name,
          const std::function<void(policy::Draft&)>& edit) {
  if (!policy::IsName(name)) throw Error(ErrorCode::kUsage, policy::kNameRule);
  // In a URL, these are steps of the path.
  if (name == "." || name == "..") throw Error(ErrorCode::kUsage, "a name needs more than dots");
  lake.state().Act(lake.principal(), action, name,
                   [&](policy::Guard& guard) { EditPolicy(guard, lake.state().Require(), edit); });
}

}  // namespace

std::vector<SavedQuery> ListSavedQueries(const Lake& lake) {
  std::vector<SavedQuery> queries;
  lake.state().Act(lake.principal(), "list saved queries", "", [&](policy::Guard& /*guard*/) {
    for (const catalog::Fact& fact : lake.state().Require().catalog().facts().Find({OwnQueries(lake)}).facts)
      queries.push_back(query::ReadSavedQuery(fact));
  });
  std::ranges::sort(queries, {}, [](const SavedQuery& each) { return ToLower(each.name); });
  return queries;
}

SavedQuery SaveQuery(const Lake& lake, const std::string& name, const std::string& sql) {
  if (sql.size() > kLongestSql)
    throw Error(ErrorCode::kLimitExceeded, "a saved query has at most " + FormatSize(kLongestSql));
  SavedQuery saved{name, sql, Now()};
  Edit(lake, "save query", name, [&](policy::Draft& draft) {
    // They may have been dropped meanwhile, and a later holder of the name must not get it.
    if (!lake.principal().empty()) RequirePrincipal(draft, lake.principal());
    draft.Store(ToFact(lake.principal(), saved));
    if (draft.Find({OwnQueries(lake)}).size() > kMostQueries) {
      throw Error(ErrorCode::kLimitExceeded, fmt::format("a principal may save {} queries", kMostQueries),
                  Hint{"delete one first"});
    }
  });
  return saved;
}

void DropSavedQuery(const Lake& lake, const std::string& name) {
  Edit(lake, "drop saved query", name, [&](policy::Draft& draft) {
    const catalog::Fact fact = ToFact(lake.principal(), SavedQuery{name});
    if (!draft.FindOne(fact)) throw Error(ErrorCode::kNotFound, "there is no saved query of that name");
    draft.Remove(fact);
  });
}

}  // namespace tarn::lake
