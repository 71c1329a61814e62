#include "lake/credential_store.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "lake/state.h"
#include "policy/sign_in.h"

namespace tarn::lake {
namespace {

using nlohmann::json;
using policy::Fact;
using policy::kinds::kCredential;

/// A client that keeps trying must not fill the log.
bool FirstTimeThisMinute(const std::string& id) {
  static std::mutex mutex;
  static std::map<std::string, Micros> last;
  const std::scoped_lock lock(mutex);
  if (Now() - last[id] < 60 * kMicrosPerSecond) return false;
  last[id] = Now();
  return true;
}

std::optional<Credential> Find(catalog::Catalog& catalog, const std::string& id) {
  const std::vector<Fact> facts = catalog.facts().Find({{.kind = kCredential, .scope = ScopeOf(id)}}).facts;
  return facts.empty() ? std::nullopt : std::optional(ReadStored(facts[0]));
}

bool IsRevoked(catalog::Catalog& catalog, const Credential& stored) {
  if (stored.revoked || stored.parent.empty()) return stored.revoked;
  const std::optional<Credential> parent = Find(catalog, stored.parent);
  return !parent || parent->revoked;
}

CredentialKind KindOf(const Fact& fact, const json& body) {
  // Tokens and access keys are told by their ids.
  for (const CredentialKind kind : {CredentialKind::kLink, CredentialKind::kSession}) {
    if (body.value("kind", "") == NameOf(kind)) return kind;
  }
  return fact.key.starts_with(kKeyStart) ? CredentialKind::kAccessKey : CredentialKind::kToken;
}

}  // namespace

std::string ScopeOf(const std::string& id) { return "credential:" + id; }

Fact ToFact(const Credential& stored) {
  const json body = {{"kind", NameOf(stored.kind)}, {"note", stored.note},       {"created", stored.created},
                     {"expires", stored.expires},   {"revoked", stored.revoked}, {"secret", stored.secret},
                     {"parent", stored.parent}};
  return {kCredential, ScopeOf(stored.id), stored.principal, stored.id,
          body.dump(-1, ' ', false, json::error_handler_t::replace)};
}

Credential ReadStored(const Fact& fact) {
  try {
    const json body = json::parse(fact.body);
    return {fact.key,           KindOf(fact, body), fact.subject,
            body.at("note"),    body.at("created"), body.at("expires"),
            body.at("revoked"), body.at("secret"),  body.value("parent", "")};
  } catch (const json::exception&) {
    throw Error(ErrorCode::kCorrupt, "the credential " + fact.key + " is damaged");
  }
}

std::optional<Identity> CheckCredential(const Lake& lake, const std::string& id, CredentialKind kind,
                                        const std::function<bool(const std::string&)>& proves) {
  if (id.size() > 64 ||
      !std::ranges::all_of(id, [](unsigned char c) { return c < 0x80 && std::isalnum(c) != 0; }))
    return std::nullopt;
  catalog::Catalog& catalog = lake.state().Require().catalog();
  const std::optional<Credential> stored = Find(catalog, id);
  if (!stored || stored->kind != kind || !proves(stored->secret)) return std::nullopt;
  const bool revoked = IsRevoked(catalog, *stored);
  if (!revoked && Now() < stored->expires) return Identity{stored->principal, id, stored->expires, kind};
  if (FirstTimeThisMinute(id)) {
    const Error lapsed(ErrorCode::kPermissionDenied,
                       revoked ? "the credential was revoked" : "the credential has expired");
    policy::Activity(stored->principal, "sign in", id).End(catalog, &lapsed);
  }
  return std::nullopt;
}

std::vector<std::string> SplitToken(const std::string& token) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(token, '_')) parts.emplace_back(part.begin(), part.end());
  return parts;
}

}  // namespace tarn::lake
