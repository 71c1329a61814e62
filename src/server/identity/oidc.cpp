#include "server/identity/oidc.h"

#define JWT_DISABLE_PICOJSON
#include <fmt/format.h>
#include <jwt-cpp/traits/nlohmann-json/defaults.h>

#include "base/log.h"
#include "base/text.h"
#include "lake/logins.h"
#include "server/identity/provider.h"
#include "server/router.h"

namespace tarn::server {
namespace {

using nlohmann::json;
using Verifier = decltype(jwt::verify());

constexpr auto kKeysFresh = std::chrono::minutes(10);
/// While the provider is away, its last keys serve this long.
constexpr auto kKeysUsable = std::chrono::hours(12);
/// Anyone can send a token that names an unknown key.
constexpr auto kBetweenFetches = std::chrono::seconds(5);
constexpr std::size_t kLeewaySeconds = 30;

HttpError Refusal(const std::string& cause) {
  return HttpError({401, "UNAUTHENTICATED", "the identity provider's token is not valid here: " + cause});
}

/// Only those with a public key: neither "none" nor a shared secret.
void AllowAlgorithm(Verifier& verifier, const std::string& name, const std::string& key) {
  namespace algorithm = jwt::algorithm;
  if (name == "RS256") verifier.allow_algorithm(algorithm::rs256(key));
  if (name == "RS384") verifier.allow_algorithm(algorithm::rs384(key));
  if (name == "RS512") verifier.allow_algorithm(algorithm::rs512(key));
  if (name == "PS256") verifier.allow_algorithm(algorithm::ps256(key));
  if (name == "ES256") verifier.allow_algorithm(algorithm::es256(key));
  if (name == "ES384") verifier.allow_algorithm(algorithm::es384(key));
}

/// By its whole name, which may be a URL, or else as a path such as realm_access.roles.
json ClaimOf(const json& payload, std::string name) {
  if (payload.contains(name)) return payload.at(name);
  std::ranges::replace(name, '.', '/');
  const json::json_pointer path("/" + name);
  return payload.contains(path) ? payload.at(path) : json();
}

bool IsForConsole(const json& payload, const std::string& nonce, const lake::OidcOptions& options) {
  const auto trusted = [&](const json& audience) {
    return audience == options.client_id || audience == options.audience;
  };
  return payload.value("nonce", "") == nonce &&
         payload.value("azp", options.client_id) == options.client_id &&
         (payload.contains("azp") || std::ranges::all_of(payload.at("aud"), trusted));
}

Micros TimeOf(const json& seconds) {
  return static_cast<Micros>(std::clamp(seconds.get<double>(), 0.0, 1e12)) * kMicrosPerSecond;
}

lake::Claims ReadClaims(const json& payload, const lake::OidcOptions& options) {
  for (const std::string& name :
       {std::string("sub"), std::string("exp"), std::string("iat"), options.name_claim}) {
    if (ClaimOf(payload, name).is_null()) throw Refusal("it lacks the claim " + name);
  }
  // Some providers spell it as text.
  const json verified = payload.value("email_verified", json());
  if (options.name_claim == "email" && (verified == false || verified == "false"))
    throw Refusal("its email is not verified");
  lake::Claims claims{.subject = payload.at("sub"),
                      .name = ClaimOf(payload, options.name_claim),
                      .issued = TimeOf(payload.at("iat"))};
  // Some providers give a single group without a list around it; iterating over that gives the one.
  for (const json& group : ClaimOf(payload, options.groups_claim))
    claims.groups.insert(ToLower(group.get<std::string>()));
  return claims;
}

}  // namespace

std::map<std::string, std::string> OidcVerifier::FetchKeys() const {
  const std::string url =
      options_.keys_url.empty() ? Discover(options_).at("jwks_uri").get<std::string>() : options_.keys_url;
  std::map<std::string, std::string> keys;
  const json set = AskProvider(options_, {.target = url});
  for (const json& key : set.at("keys")) {
    if (key.value("use", "sig") != "sig") continue;
    const auto text = [&](const char* name) { return key.value(name, ""); };
    std::error_code unusable;
    const std::string pem =
        text("kty") == "RSA"
            ? jwt::helper::create_public_key_from_rsa_components(text("n"), text("e"), unusable)
            : jwt::helper::create_public_key_from_ec_components(text("crv"), text("x"), text("y"), unusable);
    if (!unusable) keys[text("kid")] = pem;
  }
  return keys;
}

std::optional<std::string> OidcVerifier::FindKey(const std::string& id) {
  std::unique_lock lock(mutex_);
  const auto within = [](const std::optional<Clock::time_point>& time, auto age) {
    return time && Clock::now() - *time < age;
  };
  if (!(keys_.contains(id) && within(fetched_, kKeysFresh)) && !within(tried_, kBetweenFetches)) {
    tried_ = Clock::now();
    // Others go on with the old keys, if there are any.
    if (fetched_) lock.unlock();
    std::optional<std::map<std::string, std::string>> keys;
    try {
      keys = FetchKeys();
    } catch (const std::exception& error) {
      Log(LogLevel::kWarning, "cannot fetch the identity provider's keys", {{"cause", error.what()}});
    }
    if (!lock.owns_lock()) lock.lock();
    tried_ = Clock::now();
    if (keys) std::tie(keys_, fetched_) = std::pair(std::move(*keys), tried_);
  }
  if (!within(fetched_, kKeysUsable))
    throw HttpError({503,
                     "UNAVAILABLE",
                     "the identity provider's keys cannot be fetched",
                     "the server's log says why",
                     {{"retry-after", "5"}}});
  if (id.empty() && keys_.size() == 1) return keys_.begin()->second;
  return keys_.contains(id) ? std::optional(keys_.at(id)) : std::nullopt;
}

lake::Identity OidcVerifier::Check(const Lake& lake, const std::string& token) {
  return Verify(lake, token, std::nullopt);
}

lake::Identity OidcVerifier::CheckIdToken(const Lake& lake, const std::string& token,
                                          const std::string& nonce) {
  return Verify(lake, token, nonce);
}

lake::Identity OidcVerifier::Verify(const Lake& lake, const std::string& token,
                                    const std::optional<std::string>& nonce) {
  lake::Claims claims;
  Micros expires = 0;
  try {
    const auto decoded = jwt::decode(token);
    const std::optional<std::string> key = FindKey(decoded.has_key_id() ? decoded.get_key_id() : "");
    if (!key) throw Refusal("the provider has no such key");
    Verifier verifier = jwt::verify()
                            .with_issuer(options_.issuer)
                            .with_audience(nonce ? options_.client_id : options_.audience)
                            .leeway(kLeewaySeconds);
    AllowAlgorithm(verifier, decoded.get_algorithm(), *key);
    std::error_code invalid;
    verifier.verify(decoded, invalid);
    if (invalid) throw Refusal(invalid.message());
    const json payload = json::parse(decoded.get_payload());
    if (nonce && !IsForConsole(payload, *nonce, options_)) throw Refusal("it was issued for another sign-in");
    claims = ReadClaims(payload, options_);
    expires = TimeOf(payload.at("exp"));
  } catch (const HttpError&) {
    throw;
  } catch (const std::exception&) {
    throw Refusal("it is malformed");
  }
  return {lake::SignIn(lake, options_, claims), "oidc", expires};
}

}  // namespace tarn::server
