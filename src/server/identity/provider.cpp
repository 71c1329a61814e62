#include "server/identity/provider.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace tarn::server {

using nlohmann::json;

void RequireSafeUrl(const std::string& url) {
  const std::size_t host = std::string_view("http://").size();
  const auto address = url.starts_with("http://")
                           ? net::ParseAddress(url.substr(host, url.find('/', host) - host))
                           : std::nullopt;
  if (!url.starts_with("https://") && !(address && address->loopback()))
    throw Error(ErrorCode::kInvalidConfig, "an identity provider must be reached by https://");
}

json AskProvider(const lake::OidcOptions& options, const net::Call& call) {
  RequireSafeUrl(call.target);
  const net::Reply reply =
      net::HttpClient(call.target, {options.trusted_certificates, std::chrono::seconds(10), kMiB}).Send(call);
  if (reply.status == 200) return json::parse(reply.body);
  const json refusal = json::parse(reply.body, nullptr, /*allow_exceptions=*/false);
  if (call.method == "POST" && reply.status < 500 && refusal.contains("error")) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("the identity provider refused with {:.60}", refusal.at("error").dump()));
  }
  throw Error(ErrorCode::kStorage, fmt::format("{} answered with status {}", call.target, reply.status));
}

json Discover(const lake::OidcOptions& options) {
  const std::string& issuer = options.issuer;
  json about = AskProvider(
      options, {.target = issuer + (issuer.ends_with('/') ? "" : "/") + ".well-known/openid-configuration"});
  if (about.at("issuer") != issuer)
    throw Error(ErrorCode::kInvalidConfig, "the provider calls itself " + about.at("issuer").dump());
  return about;
}

}  // namespace tarn::server
