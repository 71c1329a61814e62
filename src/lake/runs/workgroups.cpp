#include "lake/runs/workgroups.h"

#include "lake/state.h"
#include "query/commands/clauses.h"
#include "query/row_visitor.h"

namespace tarn::lake {
namespace {

using query::QuoteName;

void Run(Lake& caller, const std::string& sql) {
  query::RowVisitor ignored([](const query::Value& /*row*/) {});
  caller.NewSession().Run(sql, ignored);
}

/// Those that have a value, or else the names of those that have none.
std::string Spell(const WorkgroupSettings& settings, bool with_values) {
  std::string list;
  for (const auto& [key, value] : settings) {
    if (value.has_value() != with_values) continue;
    list += (list.empty() ? "" : ", ") + key + (value ? " = " + query::QuoteString(*value) : "");
  }
  return list;
}

}  // namespace

std::vector<policy::Workgroup> ListWorkgroups(const Lake& caller) {
  std::vector<policy::Workgroup> workgroups;
  caller.state().Act(caller.principal(), "show workgroups", "", [&](policy::Guard& guard) {
    std::map<std::string, policy::Workgroup> all;
    guard.Read([&](const policy::Draft& draft) {
      all = {{policy::kDefaultWorkgroup, {}}};
      for (const policy::Fact& fact : draft.Find({{.kind = policy::kinds::kWorkgroup}}))
        all[fact.key] = policy::ReadWorkgroup(fact);
    });
    const std::set<std::string> usable = guard.Workgroups();
    for (auto& [name, workgroup] : all) {
      if (guard.IsAdministrator() || usable.contains(name)) workgroups.push_back(std::move(workgroup));
    }
  });
  return workgroups;
}

void CreateWorkgroup(Lake& caller, const std::string& name, const WorkgroupSettings& settings) {
  const std::string set = Spell(settings, true);
  Run(caller, "CREATE WORKGROUP " + QuoteName(name) + (set.empty() ? "" : " WITH (" + set + ")"));
}

void AlterWorkgroup(Lake& caller, const std::string& name, const WorkgroupSettings& settings) {
  if (settings.empty()) {
    caller.state().Act(caller.principal(), "alter workgroup", name,
                       [](policy::Guard& guard) { guard.RequireAdministrator("alter a workgroup"); });
  }
  // First what may be refused for its values.
  for (const bool with_values : {true, false}) {
    const std::string list = Spell(settings, with_values);
    if (!list.empty())
      Run(caller, "ALTER WORKGROUP " + QuoteName(name) + (with_values ? " SET (" : " UNSET (") + list + ")");
  }
}

void DropWorkgroup(Lake& caller, const std::string& name) {
  Run(caller, "DROP WORKGROUP " + QuoteName(name));
}

}  // namespace tarn::lake
