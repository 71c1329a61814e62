#include "server/console/pages.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/crypto.h"
#include "server/console/assets.h"

namespace tarn::server {
namespace {

/// The nonce is for the editor's style sheet, which it makes as it runs. With no Trusted Types policy, no
/// script can turn text into markup.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";
constexpr std::string_view kNoncePlace = "STYLE_NONCE";

std::string TypeOf(const std::filesystem::path& path) {
  static const std::map<std::string, std::string> types = {{".html", "text/html; charset=utf-8"},
                                                           {".js", "text/javascript; charset=utf-8"},
                                                           {".css", "text/css; charset=utf-8"},
                                                           {".svg", "image/svg+xml"},
                                                           {".woff2", "font/woff2"}};
  const auto found = types.find(path.extension());
  return found == types.end() ? "text/plain; charset=utf-8" : found->second;
}

net::Response Serve(const std::string& path) {
  const auto asset = std::ranges::find(ConsoleAssets(), path, &Asset::path);
  if (asset == ConsoleAssets().end())
    throw Error(ErrorCode::kNotFound, "there is no such file", Hint{"reload the console"});
  return {.content_type = TypeOf(path),
          .body = std::string(asset->bytes),
          .headers = {{"cross-origin-resource-policy", "same-origin"}}};
}

net::Response Page(Call& /*call*/) {
  net::Response response = Serve("index.html");
  const std::string nonce = NewSecret();
  response.body.replace(response.body.find(kNoncePlace), kNoncePlace.size(), nonce);
  response.headers.insert({{"content-security-policy", fmt::format(kPolicy, nonce)},
                           {"cross-origin-opener-policy", "same-origin"},
                           {"referrer-policy", "no-referrer"}});
  return response;
}

net::Response File(Call& call) {
  const std::string& name = call.Path("file");
  net::Response response = Serve("assets/" + name);
  // The others have their content's hash in their names.
  if (!name.ends_with(".txt"))
    response.headers.emplace("cache-control", "public, max-age=31536000, immutable");
  return response;
}

}  // namespace

void AddPageRoutes(Routes& routes) {
  for (const char* method : {"GET", "HEAD"})
    routes.push_back({.method = method, .path = "/", .handle = Page, .open = true});
  routes.push_back({.method = "GET", .path = "/assets/{file}", .handle = File, .open = true});
}

}  // namespace tarn::server
