#include "lake/credentials.h"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <charconv>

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

// Fixed starts let secret scanners find a credential that was committed by mistake.
constexpr std::string_view kTokenStart = "tarn";
constexpr std::string_view kSessionStart = "tarns";
constexpr std::size_t kLongestNote = 200;
constexpr auto kLongestLink = std::chrono::days(7);
constexpr Micros kListedAfterExpiry = 30 * kMicrosPerDay;

Credential WithoutSecret(Credential stored) {
  stored.secret.clear();
  return stored;
}

/// By the draft, so that nobody's last act as an administrator comes after they have ceased to be one.
bool Administers(const Lake& lake, const policy::Draft& draft) {
  return lake.principal().empty() || IsAdministrator(LoadCaller(draft, lake.principal()));
}

std::string SpellSession(const std::string& id, const std::string& secret, Micros expires) {
  const std::string claim = fmt::format("{}_{}_{}", kSessionStart, id, expires);
  return claim + "_" + KeyedHash(secret, claim);
}

}  // namespace

std::string_view NameOf(CredentialKind kind) { return kCredentialKinds.at(static_cast<std::size_t>(kind)); }

bool SameSecret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

Credential IssueCredential(const Lake& lake, const CredentialRequest& request) {
  if (request.note.size() > kLongestNote)
    throw Error(ErrorCode::kUsage, fmt::format("a note has at most {} bytes", kLongestNote));
  if (request.kind == CredentialKind::kSession)
    throw Error(ErrorCode::kUsage, "a session comes of signing in");
  const catalog::Warehouse& warehouse = lake.state().Require();
  const bool link = request.kind == CredentialKind::kLink;
  if (link && request.lifetime > kLongestLink)
    throw Error(ErrorCode::kUsage, "a link is valid for at most 7 days");
  const bool key = request.kind == CredentialKind::kAccessKey;
  Credential issued{.id = NewSecret().substr(0, kIdDigits),
                    .kind = request.kind,
                    .principal = ToLower(request.principal),
                    .note = request.note,
                    .created = Now() / kMicrosPerSecond * kMicrosPerSecond};
  issued.expires = issued.created + std::chrono::microseconds(request.lifetime).count();
  // An access key has the shape of AWS's, which some clients check.
  if (key) issued.id = fmt::format("{}{:016X}", kKeyStart, std::stoull(issued.id, nullptr, 16));
  issued.secret = key ? NewSecret().substr(0, 40)
                      : fmt::format("{}_{}_{}", link ? kLinkStart : kTokenStart, issued.id, NewSecret());
  Credential stored = issued;
  if (!key) stored.secret = Sha256(issued.secret);

  const std::string statement = fmt::format(
      "{} for {} until {}", issued.id,
      issued.principal.empty() ? "the first administrator" : issued.principal, FormatTime(issued.expires));
  lake.state().Act(
      lake.principal(),
      key    ? "create access key"
      : link ? "create link"
             : "create token",
      statement, [&](policy::Guard& guard) {
        EditPolicy(guard, warehouse, [&](policy::Draft& draft) {
          if (!Administers(lake, draft))
            throw Error(ErrorCode::kPermissionDenied, "only an administrator may issue a credential");
          if (link && issued.principal.empty()) {
            RequireNoAdministrator(draft);
          } else if (!draft.FindOne({.kind = policy::kinds::kPrincipal, .subject = issued.principal})) {
            throw Error(ErrorCode::kNotFound, fmt::format("there is no user or role {:?}", issued.principal),
                        Hint{"make one first: tarn sql 'CREATE USER raj; GRANT POLICY query TO raj'"});
          }
          for (const Fact& fact : draft.Find({{.kind = kCredential, .subject = issued.principal}})) {
            if (ReadStored(fact).expires < Now() - kListedAfterExpiry) draft.Remove(fact);
          }
          draft.Store(ToFact(stored));
        });
      });
  return issued;
}

std::vector<Credential> ListCredentials(const Lake& lake) {
  catalog::FactStore& facts = lake.state().Require().catalog().facts();
  std::vector<Credential> credentials;
  lake.state().Act(lake.principal(), "list credentials", "", [&](policy::Guard& guard) {
    catalog::FactQuery query{.kind = kCredential};
    if (!guard.IsAdministrator()) query.subject = lake.principal();
    for (const Fact& fact : facts.Find({query}).facts) credentials.push_back(WithoutSecret(ReadStored(fact)));
  });
  std::ranges::sort(credentials, {},
                    [](const Credential& each) { return std::tie(each.principal, each.created, each.id); });
  return credentials;
}

Credential RevokeCredential(const Lake& lake, const std::string& id) {
  const catalog::Warehouse& warehouse = lake.state().Require();
  const std::vector<std::string> parts = SplitToken(id);
  // Whoever has found a token has the whole of it, and its secret must not reach the audit log.
  std::string wanted = (parts.size() > 2 ? parts[1] : id).substr(0, kKeyStart.size() + kIdDigits);
  // Nor may the start of an access key's secret, given in place of its id.
  if (wanted.size() > kIdDigits && !wanted.starts_with(kKeyStart)) wanted.clear();
  Credential revoked;
  lake.state().Act(lake.principal(), "revoke credential", wanted, [&](policy::Guard& guard) {
    EditPolicy(guard, warehouse, [&](policy::Draft& draft) {
      const std::vector<Fact> facts = draft.Find({{.kind = kCredential, .scope = ScopeOf(wanted)}});
      if (facts.empty() || (facts[0].subject != lake.principal() && !Administers(lake, draft))) {
        if (!facts.empty()) guard.activity().NoteDenial("the credential is another's");
        throw Error(ErrorCode::kNotFound, "there is no such credential",
                    Hint{"`tarn token list` shows their ids"});
      }
      revoked = ReadStored(facts[0]);
      revoked.revoked = true;
      draft.Store(ToFact(revoked));
    });
  });
  return WithoutSecret(revoked);
}

std::optional<Identity> CheckToken(const Lake& lake, const std::string& token) {
  const std::vector<std::string> parts = SplitToken(token);
  if (parts.size() == 3 && parts[0] == kTokenStart) {
    return CheckCredential(lake, parts[1], CredentialKind::kToken,
                           [&](const std::string& digest) { return SameSecret(digest, Sha256(token)); });
  }
  if (parts.size() != 4 || parts[0] != kSessionStart) return std::nullopt;
  Micros expires = 0;
  std::from_chars(parts[2].data(), parts[2].data() + parts[2].size(), expires);
  std::optional<Identity> identity = CheckAccessKey(lake, parts[1], [&](const std::string& secret) {
    return Now() < expires && SameSecret(token, SpellSession(parts[1], secret, expires));
  });
  if (identity) identity->expires = std::min(identity->expires, expires);
  return identity;
}

std::optional<Identity> CheckAccessKey(const Lake& lake, const std::string& id,
                                       const std::function<bool(const std::string& secret)>& proves) {
  return CheckCredential(lake, id, CredentialKind::kAccessKey, proves);
}

std::optional<SessionToken> NewSessionToken(const Lake& lake, const Identity& identity,
                                            std::chrono::seconds lifetime) {
  std::string secret;
  const std::optional<Identity> key =
      CheckAccessKey(lake, identity.credential, [&](const std::string& stored) {
        secret = stored;
        return true;
      });
  if (!key) return std::nullopt;
  const Micros expires = std::min(key->expires, Now() + std::chrono::microseconds(lifetime).count());
  return SessionToken{SpellSession(key->credential, secret, expires), expires};
}

}  // namespace tarn::lake
