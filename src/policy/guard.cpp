#include "policy/guard.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "policy/locations.h"
#include "policy/onlooker.h"

namespace tarn::policy {

struct Guard::Snapshot {
  const Caller& CallerOf(const std::string& principal) {
    const auto known = callers.find(principal);
    return known != callers.end() ? known->second
                                  : callers.emplace(principal, LoadCaller(policy, principal)).first->second;
  }

  Draft policy;
  std::map<std::string, Caller> callers;
};

Guard::Guard(Setting setting, const std::string& principal, Activity& activity)
    : setting_(std::move(setting)),
      principal_(SubjectOf(principal)),
      acting_(principal_),
      onlooker_(OnlookerOf(principal)),
      activity_(activity) {
  if (!setting_.shapes && setting_.warehouse != nullptr) setting_.shapes = StoredShapes(*setting_.warehouse);
}

Guard::~Guard() = default;

Guard::Acting::Acting(Guard& guard, std::string principal, bool passing_on)
    : guard_(guard),
      principal_(std::exchange(guard.acting_, std::move(principal))),
      passing_on_(std::exchange(guard.passing_on_, passing_on)) {}

Guard::Acting::~Acting() {
  guard_.acting_ = std::move(principal_);
  guard_.passing_on_ = passing_on_;
}

void Guard::Read(const std::function<void(const Draft&)>& read) {
  if (setting_.warehouse == nullptr)
    throw Error(ErrorCode::kNotFound, "there is no lake at " + setting_.lake_folder);
  for (bool stale = snapshots_.empty();; stale = true) {
    if (stale) snapshots_.push_back(std::make_unique<Snapshot>(Draft(setting_.warehouse->catalog().facts())));
    try {
      return read(snapshots_.back()->policy);
    } catch (const StaleDraft&) {
      continue;
    }
  }
}

const Caller& Guard::CallerOf(const std::string& principal) {
  const Caller* caller = nullptr;
  Read([&](const Draft& /*policy*/) { caller = &snapshots_.back()->CallerOf(principal); });
  return *caller;
}

bool Guard::IsAdministrator() { return is_owner() || policy::IsAdministrator(CallerOf(acting_)); }

std::set<std::string> Guard::Roles(const std::string& principal) {
  return principal.empty() ? std::set<std::string>() : CallerOf(principal).roles;
}

void Guard::RequireEntry() {
  if (is_owner()) return;
  if (!onlooker_.empty()) {
    const Acting themselves(*this, onlooker_);
    Require(Action::kConnect, {});
    RequireAdministrator("view the lake as another principal");
  }
  try {
    CallerOf(acting_);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kNotFound) activity_.NoteDenial(error.what());
    throw;
  }
  Require(Action::kConnect, {});
  if (setting_.warehouse->catalog().read_only())
    throw Error(ErrorCode::kPermissionDenied,
                "the lake is read-only, so what a principal does could not be audited");
}

bool Guard::Allows(Action action, const Resource& resource) {
  return is_owner() || Evaluate(CallerOf(acting_), action, resource).allowed();
}

void Guard::Require(Action action, const Resource& resource) {
  if (Allows(action, resource)) return;
  const Verdict verdict = Evaluate(CallerOf(acting_), action, resource);
  const std::string what = fmt::format("{} on {}", NameOf(action), resource.ToString());
  if (verdict.denied_by != nullptr) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("the identity policy {} denies {} {}", verdict.denied_by->name, acting_, what));
  }
  throw Error(
      ErrorCode::kPermissionDenied,
      action == Action::kConnect ? acting_ + " has no identity policy"
                                 : fmt::format("no identity policy allows {} {}", acting_, what),
      Hint{fmt::format("an administrator can GRANT POLICY {} TO {}", BuiltInPolicyFor(action), acting_)});
}

void Guard::RequireAdministrator(const std::string& what) {
  if (!IsAdministrator()) throw Error(ErrorCode::kPermissionDenied, "only an administrator may " + what);
}

Decision Guard::Decide(const catalog::TableRecord& table, Request request) {
  request.passing_on |= passing_on_;
  Decision decision;
  Read([&](const Draft& policy) {
    const Caller& caller = snapshots_.back()->CallerOf(acting_);
    const Lookup lookup(policy, setting_.warehouse->catalog(), setting_.shapes, caller);
    decision = policy::Decide(caller, lookup.Table(table), request);
  });
  return decision;
}

Decision Guard::DecideOnDatabase(const std::string& database, const Request& request) {
  Decision decision;
  Read([&](const Draft& policy) {
    const Caller& caller = snapshots_.back()->CallerOf(acting_);
    const Lookup lookup(policy, setting_.warehouse->catalog(), setting_.shapes, caller);
    decision = policy::Decide(caller, lookup.Database(database), request);
  });
  return decision;
}

bool Guard::Lists(const catalog::TableRecord& table) {
  if (is_owner()) return true;
  try {
    return Allows(Action::kDescribe, {table.name.database, table.name.table}) && Decide(table, {}).known;
  } catch (const Error& error) {
    // A table whose columns cannot be read keeps no other from being listed.
    if (error.code() == ErrorCode::kCancelled || error.code() == ErrorCode::kCatalog) throw;
    return false;
  }
}

bool Guard::Lists(const std::string& database) {
  if (is_owner() || EqualsIgnoreCase(database, "logs")) return true;
  const Decision decision = DecideOnDatabase(database, {Permission::kDescribe});
  return (decision.known && decision.policy.denied_by == nullptr) ||
         std::ranges::any_of(setting_.warehouse->catalog().ListTables(database),
                             [&](const catalog::TableRecord& table) { return Lists(table); });
}

bool Guard::Knows(const catalog::TableRecord& table) {
  const Acting in_any_way(*this, acting_);
  if (is_owner() || Decide(table, {}).known) return true;
  activity_.NoteTable(table.name.ToString());
  activity_.NoteDenial(
      fmt::format("{} holds no permission on {}, so it looked absent", acting_, table.name.ToString()));
  return false;
}

bool Guard::Knows(const std::string& database) {
  if (Lists(database)) return true;
  activity_.NoteDenial(
      fmt::format("{} holds nothing in the database {}, so it looked absent", acting_, database));
  return false;
}

Error Guard::Lacks(const std::string& what, const std::string& explanation) const {
  return {ErrorCode::kPermissionDenied,
          fmt::format("{} has not been granted {}{}", acting_, what, passing_on_ ? " WITH GRANT OPTION" : ""),
          Hint{fmt::format("EXPLAIN ACCESS {} says why, and what would allow it", explanation)}};
}

void Guard::Require(const Request& request, const catalog::TableRecord& table) {
  const std::string name = table.name.ToString();
  activity_.NoteTable(name);
  if (is_owner()) return;
  Require(request.action.value_or(ActionOf(request.permission)), {table.name.database, table.name.table});
  const Decision decision = Decide(table, request);
  if (decision.allowed()) return;
  const std::string what = fmt::format("{} ON {}", NameOf(request.permission), name);
  if (decision.needs_whole) RequireWhole(table, std::string(NameOf(request.permission)));
  if (std::ranges::count(decision.findings, Finding::Result::kColumnDropped, &Finding::result) > 0) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("what {} was granted on {} is disabled, or names a column that has been dropped",
                            acting_, name),
                Hint{"an administrator can mend it; EXPLAIN ACCESS " + what + " says how"});
  }
  throw Lacks(what, what);
}

void Guard::RequireWhole(const catalog::TableRecord& table, const std::string& what) {
  activity_.NoteTable(table.name.ToString());
  if (is_owner()) return;
  Require(Action::kSelect, {table.name.database, table.name.table});
  if (Decide(table, {}).sight.whole) return;
  throw Error(ErrorCode::kPermissionDenied,
              fmt::format("{} is only for those who may read all of {}", what, table.name.ToString()),
              Hint{"it needs SELECT on the whole table, with no data filter or list of columns"});
}

const std::string& Guard::AuthorOf(const catalog::TableRecord& table) {
  const catalog::FactQuery authorship{kinds::kAuthor, catalog::TableScope(table.uuid), table.author};
  if (table.author.empty() || !setting_.warehouse->catalog().facts().Find({authorship}).facts.empty())
    return table.author;
  throw Error(
      ErrorCode::kPermissionDenied,
      fmt::format("{} runs with the rights of {}, who has been dropped", table.name.ToString(), table.author),
      Hint{"create it anew"});
}

bool Guard::IsFiltered(const catalog::TableRecord& table) {
  return !is_owner() && Decide(table, {}).filtered;
}

void Guard::RequireOnDatabase(const Request& request, const std::string& database) {
  Require(request.action.value_or(ActionOf(request.permission)), {database});
  if (is_owner() || DecideOnDatabase(database, request).allowed()) return;
  const std::string what = fmt::format("{} ON DATABASE {}", NameOf(request.permission), database);
  throw Lacks(what, what);
}

void Guard::Require(Permission permission, const Target& target) {
  if (is_owner() || FindGrant(CallerOf(acting_), permission, target) != nullptr) return;
  if (target.kind == Target::Kind::kLake && IsAdministrator()) return;
  std::string what(NameOf(permission));
  if (target.kind != Target::Kind::kLake)
    what += (target.kind == Target::Kind::kServer ? " ON SERVER " : " ON WORKGROUP ") + target.name;
  throw Lacks(what, what);
}

void Guard::RequireLocation(const std::string& location, const std::string& own_uuid) {
  if (is_owner()) return;
  LocationVerdict verdict;
  Read([&](const Draft& policy) {
    verdict = JudgeLocation(policy, *setting_.warehouse, setting_.lake_folder,
                            snapshots_.back()->CallerOf(acting_), location, own_uuid);
  });
  if (verdict.allowed()) return;
  throw Error(ErrorCode::kPermissionDenied,
              fmt::format("{} may not use the location '{}': {}", acting_, location, verdict.Cause()),
              Hint{"EXPLAIN ACCESS DATA_LOCATION_ACCESS ON LOCATION '...' says what would allow it"});
}

std::set<std::string> Guard::Workgroups() {
  std::set<std::string> granted;
  if (!is_owner()) {
    for (const Grant& grant : CallerOf(acting_).grants) {
      if (grant.on.kind == Target::Kind::kWorkgroup) granted.insert(grant.on.name);
    }
  }
  // Once put in a workgroup, a principal cannot escape its limits through the default one.
  if (granted.empty()) granted.insert(kDefaultWorkgroup);
  return granted;
}

Workgroup Guard::ChooseWorkgroup(const std::string& name) {
  const std::set<std::string> granted = Workgroups();
  std::string chosen = ToLower(name);
  if (chosen.empty()) chosen = granted.size() == 1 ? *granted.begin() : kDefaultWorkgroup;
  if (name.empty() && !granted.contains(chosen)) {
    throw Error(ErrorCode::kUsage,
                fmt::format("{} is in the workgroups {}", acting_, fmt::join(granted, ", ")),
                Hint{"choose one with --workgroup"});
  }
  if (!granted.contains(chosen)) Require(Permission::kUsage, {Target::Kind::kWorkgroup, chosen});
  std::optional<Fact> fact;
  if (setting_.warehouse != nullptr)
    Read([&](const Draft& policy) { fact = policy.FindOne({.kind = kinds::kWorkgroup, .key = chosen}); });
  if (fact) return ReadWorkgroup(*fact);
  if (chosen == kDefaultWorkgroup) return {};
  throw Error(ErrorCode::kNotFound, fmt::format("there is no workgroup {:?}", chosen),
              Hint{"SHOW WORKGROUPS lists them"});
}

}  // namespace tarn::policy
