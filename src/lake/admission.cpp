#include "lake/admission.h"

#include "lake/state.h"

namespace tarn::lake {
namespace {

void Check(const Lake& lake, const std::string& request, const std::function<void(policy::Guard&)>& check) {
  const catalog::Warehouse& warehouse = lake.state().Require();
  policy::Activity activity(lake.principal(), "request", request);
  try {
    policy::Guard guard({&warehouse, lake.state().folder}, lake.principal(), activity);
    guard.RequireEntry();
    check(guard);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCatalog) activity.End(warehouse.catalog(), &error);
    throw;
  }
}

}  // namespace

void RequireAction(const Lake& lake, policy::Action action, const std::string& request) {
  Check(lake, request, [&](policy::Guard& guard) { guard.Require(action, {}); });
}

Standing StandingOf(const Lake& lake) {
  Standing standing;
  Check(lake, "", [&](policy::Guard& guard) {
    standing = {guard.Roles(guard.principal()), guard.Workgroups(), guard.IsAdministrator()};
  });
  return standing;
}

void EditPolicy(policy::Guard& guard, const catalog::Warehouse& warehouse,
                const std::function<void(policy::Draft&)>& edit) {
  while (true) {
    try {
      policy::Draft draft(warehouse.catalog().facts());
      edit(draft);
      catalog::FactChange change = draft.Change();
      change.audit = guard.activity().Success();
      if (warehouse.catalog().facts().Change(change)) return guard.activity().MarkEnded();
    } catch (const policy::StaleDraft&) {
      continue;
    }
  }
}

}  // namespace tarn::lake
