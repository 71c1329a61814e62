#include "lake/first_administrator.h"

#include <algorithm>

#include "base/uuid.h"
#include "lake/state.h"
#include "policy/own_history.h"

namespace tarn::lake {
namespace {

namespace kinds = policy::kinds;

/// Or someone with the first one's name.
bool HasAdministrator(const policy::Draft& draft) {
  return draft.FindOne({.kind = kinds::kPrincipal, .subject = kFirstAdministrator}) ||
         std::ranges::any_of(draft.Find({{.kind = kinds::kAttachment}}), [&](const policy::Fact& attachment) {
           return IsAdministrator(LoadCaller(draft, attachment.subject));
         });
}

}  // namespace

std::optional<Credential> LinkForFirstStart(const Lake& lake) {
  catalog::Catalog& catalog = lake.state().Require().catalog();
  const std::string start = NewUuid();
  if (catalog.read_only() || catalog.SettleSetting("first start", start) != start) return std::nullopt;
  policy::Activity unrecorded("", "", "");
  bool taken = false;
  policy::Guard({&lake.state().Require(), lake.state().folder}, "", unrecorded)
      .Read([&](const policy::Draft& draft) { taken = HasAdministrator(draft); });
  if (taken) return std::nullopt;
  return IssueCredential(lake, {.kind = CredentialKind::kLink, .lifetime = kLinkLifetime});
}

void RequireNoAdministrator(const policy::Draft& draft) {
  if (!HasAdministrator(draft)) return;
  throw Error(ErrorCode::kAlreadyExists, "this lake already has an administrator, or a principal named admin",
              Hint{"`tarn token link NAME` makes a link for one who exists"});
}

void CreateFirstAdministrator(policy::Draft& draft, catalog::Catalog& catalog) {
  RequireNoAdministrator(draft);
  draft.RemoveAll({.subject = kFirstAdministrator});
  policy::StartOwnHistory(draft, catalog, kFirstAdministrator);
  draft.Store({.kind = kinds::kPrincipal, .subject = kFirstAdministrator, .body = "user"});
  draft.Store({.kind = kinds::kAttachment, .subject = kFirstAdministrator, .key = "admin"});
}

}  // namespace tarn::lake
