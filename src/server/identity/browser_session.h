#pragma once

#include <optional>
#include <string>

#include "lake/sessions.h"
#include "server/router.h"

// A session travels in two parts: `Authorization: Session ID_KEY`, and the cookie tarn_ID. Another site can
// make a browser send the cookie, but not the header.
namespace tarn::server {

inline constexpr const char* kSessionScheme = "Session";

/// Throws HttpError if the browser says that a page of another origin made the request.
void RefuseCrossSite(const Call& call);

/// `proof` is what follows the scheme.
std::optional<lake::Identity> CheckSessionProof(const Lake& lake, const Call& call, const std::string& proof);

/// These set the cookie and remove it. `url` is the server's.
net::Response SessionBegun(const lake::ConsoleSession& session, const std::string& url);
net::Response SessionEnded(const std::string& id, const std::string& url);

}  // namespace tarn::server
