#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "lake/settings/server.h"
#include "net/http_client.h"

// Requests to an identity provider. Each throws Error, or an exception of the JSON library.
namespace tarn::server {

/// Throws kInvalidConfig unless it is https://, or on loopback.
void RequireSafeUrl(const std::string& url);

/// The call's target is a whole URL. An OAuth error, such as invalid_grant, is kPermissionDenied.
nlohmann::json AskProvider(const lake::OidcOptions& options, const net::Call& call);

/// Its discovery document.
nlohmann::json Discover(const lake::OidcOptions& options);

}  // namespace tarn::server
