#include "policy/decision.h"

#include <algorithm>

#include "catalog/locations.h"
#include "policy/alert_reads.h"
#include "policy/windows.h"

namespace tarn::policy {
namespace {

using Kind = Target::Kind;
using Result = Finding::Result;

bool Reaches(const Grant& grant, bool is_table) {
  if (is_table) {
    return grant.on.kind == Kind::kTable || grant.on.kind == Kind::kTaggedTables ||
           (grant.on.kind == Kind::kDatabase && grant.permission != Permission::kCreateTable);
  }
  return grant.on.kind == Kind::kDatabase || grant.on.kind == Kind::kTaggedDatabases;
}

/// Weighs the caller's grants on one database or table.
class Scales {
 public:
  Scales(const Securable& securable, const Request& request, Decision& decision)
      : securable_(securable), request_(request), decision_(decision), tags_(securable.EffectiveTags()) {}

  void Weigh(const Grant& grant) {
    const bool is_table = !securable_.name.table.empty();
    if (!Reaches(grant, is_table) || (request_.passing_on && !grant.grantable)) return;
    Result result = Matches(grant.on.tags, tags_) ? Result::kWhole : Result::kTagMismatch;
    if (is_table && grant.permission == Permission::kSelect) {
      if (grant.narrowed() || Overridden(grant.on.tags, result == Result::kWhole)) result = OpenWindow(grant);
      decision_.sight.whole |= result == Result::kWhole;
      decision_.filtered |= result == Result::kPart || result == Result::kColumnDropped;
    }
    decision_.known |= result != Result::kTagMismatch;
    const bool implied = request_.permission == Permission::kDescribe && !request_.passing_on;
    if (grant.permission != request_.permission && !implied) return;
    decision_.findings.push_back({grant, result});
    if (result == Result::kWhole || result == Result::kPart) decision_.basis = Basis::kGrants;
  }

 private:
  /// Whether a column's own tag may make the expression say otherwise than for the table. A dropped column
  /// counts: old snapshots still have it.
  bool Overridden(const TagExpression& expression, bool table_matches) const {
    return std::ranges::any_of(securable_.table_tags, [&](const TagAssignment& tag) {
      const auto wanted = expression.find(tag.key);
      return tag.field && wanted != expression.end() && wanted->second.contains(tag.value) != table_matches;
    });
  }

  Result OpenWindow(const Grant& grant) const {
    std::optional<Window> window;
    if (grant.column) {
      window = WindowOf(*grant.column, securable_.shape());
    } else if (grant.filter.empty()) {
      window = WindowOf(grant.on.tags, securable_);
    } else if (const auto filter = securable_.filters.find(grant.filter);
               filter != securable_.filters.end()) {
      window = WindowOf(filter->second, securable_.shape());
    }
    if (!window) return grant.narrowed() ? Result::kColumnDropped : Result::kTagMismatch;
    decision_.sight.windows.push_back(std::move(*window));
    return Result::kPart;
  }

  const Securable& securable_;
  const Request& request_;
  Decision& decision_;
  Tags tags_;
};

bool Covers(const Target& held, const Target& wanted) {
  if (held.kind != wanted.kind) return false;
  if (held.kind == Kind::kLocation) return catalog::Holds(held.name, wanted.name);
  // Another key could pick out columns that the held expression hides as derived ones.
  return held.name == wanted.name &&
         std::ranges::equal(held.tags, wanted.tags, [](const auto& a, const auto& b) {
           return a.first == b.first && std::ranges::includes(a.second, b.second);
         });
}

}  // namespace

Tags Securable::EffectiveTags() const {
  Tags tags = database_tags;
  for (const TagAssignment& tag : table_tags) {
    if (!tag.field) tags[tag.key] = tag.value;
  }
  return tags;
}

Action ActionOf(Permission permission) {
  using enum Action;
  constexpr std::array kActions = {kSelect,   kInsert,      kDelete,         kAlter,   kDrop,
                                   kDescribe, kCreateTable, kCreateDatabase, kConnect, kConnect};
  return kActions.at(static_cast<std::size_t>(permission));
}

Verdict Evaluate(const Caller& caller, Action action, const Resource& resource) {
  Verdict verdict;
  for (const Caller::Policy& policy : caller.policies) {
    if (policy.rules.Denies(action, resource)) verdict.denied_by = &policy;
    if (action == Action::kConnect || policy.rules.Allows(action, resource)) verdict.allowed_by = &policy;
  }
  return verdict;
}

bool IsAdministrator(const Caller& caller) { return Evaluate(caller, Action::kAdminister, {}).allowed(); }

Decision Decide(const Caller& caller, const Securable& securable, const Request& request) {
  using enum Permission;
  const Permission permission = request.permission;
  const bool is_table = !securable.name.table.empty();
  Decision decision{.policy =
                        Evaluate(caller, request.action.value_or(ActionOf(permission)), securable.name)};
  Scales scales(securable, request, decision);
  for (const Grant& grant : securable.grants) scales.Weigh(grant);
  for (const Grant& grant : caller.grants) scales.Weigh(grant);

  const bool open = securable.hybrid && securable.opted_in.empty() && !request.passing_on;
  if (open || !securable.owned_by.empty()) {
    // A database's owner has no say in the tables that others create in it.
    if (is_table ||
        (permission != kSelect && permission != kInsert && permission != kDelete && !request.passing_on) ||
        permission == kCreateTable)
      decision.basis = open ? Basis::kHybridMode : Basis::kOwnership;
    decision.known = decision.sight.whole = true;
  }
  if (IsAdministrator(caller)) {
    decision.known = true;
    if (permission == kDescribe && decision.basis == Basis::kNothing && !request.passing_on)
      decision.basis = Basis::kAdministrator;
  }
  if (securable.sources_read_whole && (decision.sight.whole || decision.filtered)) {
    if (HoldsAlerts(securable.name)) {
      // First, so that every row of this version has its reads registered.
      const TableShape& shape = securable.shape();
      // Who may pass on alerts may not, by that, pass on the cells that they copy.
      CoverAlerts(shape, request.passing_on ? std::vector<std::string>() : securable.sources_read_whole(),
                  decision.sight);
    } else {
      CoverOriginals(securable, decision.sight);
    }
    decision.filtered = true;
  }
  if (decision.sight.whole) {
    decision.sight.windows.clear();
    decision.filtered = false;
  }
  // A condition reads the rows that it deletes, and ALTER names columns and snapshots.
  decision.needs_whole =
      is_table && !request.passing_on && decision.basis != Basis::kNothing &&
      (permission == kDelete ? !decision.sight.whole : permission == kAlter && decision.filtered);
  return decision;
}

const Grant* FindGrant(const Caller& caller, Permission permission, const Target& target, bool passing_on) {
  const auto found = std::ranges::find_if(caller.grants, [&](const Grant& grant) {
    return grant.permission == permission && (grant.grantable || !passing_on) && Covers(grant.on, target);
  });
  return found == caller.grants.end() ? nullptr : &*found;
}

}  // namespace tarn::policy
