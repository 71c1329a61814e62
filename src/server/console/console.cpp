// The routes by which a browser signs in and out.

#include <nlohmann/json.hpp>

#include "server/api/routes.h"
#include "server/console/pages.h"
#include "server/identity/browser_session.h"
#include "server/identity/code_flow.h"

namespace tarn::server {
namespace {

using nlohmann::json;

class Console final : public Part {
 public:
  explicit Console(Context& context) : context_(context) {
    const std::optional<lake::OidcOptions>& oidc = context.config.server.oidc;
    if (oidc && !oidc->client_id.empty()) flow_.emplace(*oidc);
  }

  void AddRoutes(Routes& routes) override {
    AddPageRoutes(routes);
    const auto add = [&](const char* method, const char* path, net::Response (Console::*handle)(Call&),
                         bool open) {
      const auto run = [this, handle](Call& call) {
        RefuseCrossSite(call);
        return (this->*handle)(call);
      };
      routes.push_back(
          {.method = method, .path = path, .handle = run, .body_limit = 64 * kKiB, .open = open});
    };
    add("GET", "/api/v1/sign-in", &Console::Ways, /*open=*/true);
    add("POST", "/api/v1/sign-in", &Console::SignIn, /*open=*/true);
    add("POST", "/api/v1/sign-in/oidc", &Console::Depart, /*open=*/true);
    add("POST", "/api/v1/session", &Console::Begin, /*open=*/false);
    add("DELETE", "/api/v1/session", &Console::End, /*open=*/false);
  }

 private:
  net::Response Ways(Call& /*call*/) { return JsonResponse({{"oidc", flow_.has_value()}}); }

  net::Response SignIn(Call& call) {
    const json body = ReadFields(call, {"link", "code", "verifier"});
    if (!body.contains("link")) {
      const lake::Identity identity =
          Flow().Finish(context_.lake, Redirect(), body.at("code"), body.at("verifier"));
      return SessionBegun(lake::BeginSession(context_.lake, identity), context_.url);
    }
    if (const auto session = lake::RedeemLink(context_.lake, body.at("link")))
      return SessionBegun(*session, context_.url);
    throw HttpError({401, "UNAUTHENTICATED", "the link has been used, or has expired",
                     "`tarn token link NAME` on the server's machine makes another"});
  }

  net::Response Depart(Call& /*call*/) {
    const auto [url, state, verifier] = Flow().Begin(Redirect());
    return JsonResponse({{"url", url}, {"state", state}, {"verifier", verifier}});
  }

  net::Response Begin(Call& call) {
    return SessionBegun(lake::BeginSession(call.lake(), call.identity()), context_.url);
  }

  net::Response End(Call& call) {
    if (call.identity().kind != lake::CredentialKind::kSession)
      throw Error(ErrorCode::kUsage, "this request came with no session");
    lake::RevokeCredential(call.lake(), call.identity().credential);
    return SessionEnded(call.identity().credential, context_.url);
  }

  CodeFlow& Flow() {
    if (flow_) return *flow_;
    throw Error(ErrorCode::kUnsupported, "this server has no identity provider for its console",
                Hint{"set server.oidc.client_id in tarn.yml"});
  }

  std::string Redirect() const { return context_.url + "/"; }

  Context& context_;
  std::optional<CodeFlow> flow_;
};

}  // namespace

std::unique_ptr<Part> NewConsole(Context& context) { return std::make_unique<Console>(context); }

}  // namespace tarn::server
