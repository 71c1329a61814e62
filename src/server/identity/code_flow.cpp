#include "server/identity/code_flow.h"

#include <jwt-cpp/base.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/crypto.h"
#include "base/log.h"
#include "server/identity/provider.h"
#include "server/router.h"

namespace tarn::server {
namespace {

using nlohmann::json;

constexpr auto kDiscoveryFresh = std::chrono::minutes(10);
/// Anyone can begin a sign-in.
constexpr auto kBetweenFailures = std::chrono::seconds(5);

std::string Form(const net::Parameters& fields) {
  std::string text;
  for (const auto& [name, value] : fields)
    text += (text.empty() ? "" : "&") + name + "=" + net::PercentEncode(value);
  return text;
}

std::string ChallengeOf(const std::string& verifier) {
  using Alphabet = jwt::alphabet::base64url;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(verifier.data()), verifier.size(), digest.data());
  return jwt::base::trim<Alphabet>(jwt::base::encode<Alphabet>(std::string(digest.begin(), digest.end())));
}

std::string NonceOf(const std::string& verifier) { return KeyedHash(verifier, "nonce"); }

HttpError Unreachable() {
  return HttpError({503,
                    "UNAVAILABLE",
                    "the identity provider cannot be used",
                    "the server's log says why",
                    {{"retry-after", "5"}}});
}

void LogFailure(const std::exception& error) {
  // The JSON library quotes what it read, which may be a token.
  const bool own = dynamic_cast<const Error*>(&error) != nullptr;
  Log(LogLevel::kWarning, "cannot sign in by the identity provider",
      {{"cause", own ? error.what() : "its answer is not as OpenID Connect says"}});
}

/// In one way only: some providers refuse a client_id in the body beside the header.
void IdentifyClient(const lake::OidcOptions& options, const json& provider, net::Call& call) {
  if (options.client_secret_variable.empty()) {
    call.body += "&" + Form({{"client_id", options.client_id}});
    return;
  }
  const char* secret = std::getenv(options.client_secret_variable.c_str());
  if (secret == nullptr)
    throw Error(ErrorCode::kInvalidConfig, "the variable that client_secret_variable names is not set");
  const std::string basic = "client_secret_basic";
  if (std::ranges::count(provider.value("token_endpoint_auth_methods_supported", std::vector{basic}),
                         basic) == 0) {
    call.body += "&" + Form({{"client_id", options.client_id}, {"client_secret", secret}});
    return;
  }
  const std::string pair = net::PercentEncode(options.client_id) + ":" + net::PercentEncode(secret);
  call.headers.emplace("authorization", "Basic " + jwt::base::encode<jwt::alphabet::base64>(pair));
}

}  // namespace

json CodeFlow::Provider() {
  const std::scoped_lock lock(mutex_);
  if (std::chrono::steady_clock::now() >= ask_again_) {
    try {
      json provider = Discover(options_);
      // The browser is sent there.
      RequireSafeUrl(provider.at("authorization_endpoint"));
      provider_ = std::move(provider);
      ask_again_ = std::chrono::steady_clock::now() + kDiscoveryFresh;
    } catch (const std::exception& error) {
      LogFailure(error);
      ask_again_ = std::chrono::steady_clock::now() + kBetweenFailures;
    }
  }
  if (provider_.is_null()) throw Unreachable();
  return provider_;
}

CodeFlow::Departure CodeFlow::Begin(const std::string& redirect) {
  Departure departure{Provider().at("authorization_endpoint"), NewSecret(), NewSecret()};
  departure.url += departure.url.find('?') == std::string::npos ? '?' : '&';
  departure.url += Form({{"response_type", "code"},
                         {"client_id", options_.client_id},
                         {"redirect_uri", redirect},
                         {"scope", options_.scopes},
                         {"state", departure.state},
                         {"nonce", NonceOf(departure.verifier)},
                         {"code_challenge", ChallengeOf(departure.verifier)},
                         {"code_challenge_method", "S256"}});
  return departure;
}

std::string CodeFlow::Exchange(const std::string& redirect, const std::string& code,
                               const std::string& verifier) {
  const json provider = Provider();
  try {
    net::Call call{.method = "POST",
                   .target = provider.at("token_endpoint"),
                   .headers = {{"content-type", "application/x-www-form-urlencoded"}},
                   .body = Form({{"grant_type", "authorization_code"},
                                 {"redirect_uri", redirect},
                                 {"code", code},
                                 {"code_verifier", verifier}})};
    IdentifyClient(options_, provider, call);
    return AskProvider(options_, call).at("id_token");
  } catch (const std::exception& error) {
    LogFailure(error);
    const auto* own = dynamic_cast<const Error*>(&error);
    if (own == nullptr || own->code() != ErrorCode::kPermissionDenied) throw Unreachable();
    throw HttpError({401, "UNAUTHENTICATED", error.what(), "sign in again"});
  }
}

lake::Identity CodeFlow::Finish(const Lake& lake, const std::string& redirect, const std::string& code,
                                const std::string& verifier) {
  lake::Identity identity =
      verifier_.CheckIdToken(lake, Exchange(redirect, code, verifier), NonceOf(verifier));
  // An ID token's end is the latest time to accept it, and says nothing of the session.
  identity.expires = std::numeric_limits<Micros>::max();
  return identity;
}

}  // namespace tarn::server
