#include "server/identity/browser_session.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace tarn::server {
namespace {

/// Browsers share cookies among a host's ports, so each session has a name of its own.
std::string CookieName(const std::string& id) { return "tarn_" + id; }

/// With no Path, it goes to the folder of /api/v1/session, under whatever prefix a proxy adds.
std::string Cookie(const std::string& id, const std::string& value, Micros lifetime, const std::string& url) {
  return fmt::format("{}={}; Max-Age={}; HttpOnly; SameSite=Strict{}", CookieName(id), value,
                     lifetime / kMicrosPerSecond, url.starts_with("https://") ? "; Secure" : "");
}

std::string FindCookie(const Call& call, const std::string& name) {
  const std::string cookies = "; " + call.Header("cookie").value_or("");
  const std::string start = "; " + name + "=";
  const std::size_t found = cookies.find(start);
  if (found == std::string::npos) return "";
  const std::size_t value = found + start.size();
  return cookies.substr(value, cookies.find(';', value) - value);
}

}  // namespace

void RefuseCrossSite(const Call& call) {
  if (call.Header("sec-fetch-site").value_or("same-origin") != "same-origin")
    throw HttpError({403, "PERMISSION_DENIED", "only the console's own pages may make this request"});
}

std::optional<lake::Identity> CheckSessionProof(const Lake& lake, const Call& call,
                                                const std::string& proof) {
  RefuseCrossSite(call);
  const std::size_t mark = proof.find('_');
  if (mark == std::string::npos) return std::nullopt;
  const std::string id = proof.substr(0, mark);
  return lake::CheckSession(lake, id, FindCookie(call, CookieName(id)), proof.substr(mark + 1));
}

net::Response SessionBegun(const lake::ConsoleSession& session, const std::string& url) {
  const lake::Identity& identity = session.identity;
  net::Response response = JsonResponse({{"principal", identity.principal},
                                         {"key", identity.credential + "_" + session.key},
                                         {"expires", FormatTime(identity.expires)}},
                                        201);
  response.headers.emplace("set-cookie",
                           Cookie(identity.credential, session.cookie, identity.expires - Now(), url));
  return response;
}

net::Response SessionEnded(const std::string& id, const std::string& url) {
  net::Response response = JsonResponse(nlohmann::json::object());
  response.headers.emplace("set-cookie", Cookie(id, "", 0, url));
  return response;
}

}  // namespace tarn::server
