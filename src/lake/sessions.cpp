#include "lake/sessions.h"

#include <algorithm>

#include "base/crypto.h"
#include "lake/admission.h"
#include "lake/credential_store.h"
#include "lake/first_administrator.h"
#include "lake/state.h"
#include "policy/sign_in.h"

namespace tarn::lake {
namespace {

using policy::Fact;
using policy::kinds::kCredential;

constexpr std::size_t kMostSessions = 50;

std::string DigestOf(const std::string& cookie, const std::string& key) { return Sha256(cookie + "_" + key); }

/// Removes the principal's sessions that have ended, and the oldest of too many.
void MakeRoom(policy::Draft& draft, const std::string& principal) {
  std::multimap<Micros, Fact, std::greater<>> open;
  for (const Fact& fact : draft.Find({{.kind = kCredential, .subject = principal}})) {
    const Credential stored = ReadStored(fact);
    if (stored.kind != CredentialKind::kSession) continue;
    if (stored.revoked || stored.expires <= Now()) {
      draft.Remove(fact);
    } else {
      open.emplace(stored.created, fact);
    }
  }
  std::size_t kept = 0;
  for (const auto& [created, fact] : open) {
    if (++kept >= kMostSessions) draft.Remove(fact);
  }
}

/// `stored` needs its principal, note, parent and latest end. `prepare` changes the policy along with it.
ConsoleSession Begin(const Lake& lake, Credential stored,
                     const std::function<void(policy::Draft&)>& prepare) {
  stored.id = NewSecret().substr(0, kIdDigits);
  stored.kind = CredentialKind::kSession;
  stored.created = Now();
  const auto length = std::chrono::microseconds(lake.state().config.server.session_length);
  stored.expires = std::min(stored.expires, stored.created + length.count());
  ConsoleSession session{
      {stored.principal, stored.id, stored.expires, stored.kind}, NewSecret(), NewSecret()};
  stored.secret = DigestOf(session.cookie, session.key);
  lake.state().Act("", "sign in", "session " + stored.id + ", " + stored.note, [&](policy::Guard& guard) {
    guard.activity().event().principal = stored.principal;
    EditPolicy(guard, lake.state().Require(), [&](policy::Draft& draft) {
      prepare(draft);
      RequirePrincipal(draft, stored.principal);
      MakeRoom(draft, stored.principal);
      draft.Store(ToFact(stored));
    });
  });
  return session;
}

}  // namespace

ConsoleSession BeginSession(const Lake& lake, const Identity& proved) {
  if (proved.kind == CredentialKind::kSession)
    throw Error(ErrorCode::kPermissionDenied, "a session cannot begin another", Hint{"sign in with a token"});
  const bool by_provider = proved.credential == "oidc";
  return Begin(lake,
               {.principal = proved.principal,
                .note = by_provider ? "by the identity provider" : "by the credential " + proved.credential,
                .expires = proved.expires,
                .parent = by_provider ? "" : proved.credential},
               [](policy::Draft& /*draft*/) {});
}

std::optional<ConsoleSession> RedeemLink(const Lake& lake, const std::string& link) {
  const std::vector<std::string> parts = SplitToken(link);
  if (parts.size() != 3 || parts[0] != kLinkStart) return std::nullopt;
  const std::optional<Identity> holder =
      CheckCredential(lake, parts[1], CredentialKind::kLink,
                      [&](const std::string& digest) { return SameSecret(digest, Sha256(link)); });
  if (!holder) return std::nullopt;
  const bool first = holder->principal.empty();
  const auto use_up = [&](policy::Draft& draft) {
    const std::vector<Fact> facts = draft.Find({{.kind = kCredential, .scope = ScopeOf(holder->credential)}});
    if (facts.empty() || ReadStored(facts[0]).revoked)
      throw Error(ErrorCode::kPermissionDenied, "the link has just been used or revoked");
    draft.Remove(facts[0]);
    if (first) CreateFirstAdministrator(draft, lake.state().Require().catalog());
  };
  return Begin(
      lake,
      {.principal = first ? kFirstAdministrator : holder->principal,
       .note = "by the link " + holder->credential + (first ? ", which made this administrator" : ""),
       .expires = std::numeric_limits<Micros>::max()},
      use_up);
}

std::optional<Identity> CheckSession(const Lake& lake, const std::string& id, const std::string& cookie,
                                     const std::string& key) {
  return CheckCredential(lake, id, CredentialKind::kSession, [&](const std::string& digest) {
    return SameSecret(digest, DigestOf(cookie, key));
  });
}

}  // namespace tarn::lake
