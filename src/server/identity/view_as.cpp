#include "server/identity/view_as.h"

#include <algorithm>
#include <array>

#include "policy/names.h"
#include "policy/onlooker.h"

namespace tarn::server {
namespace {

/// SQL is among them because an onlooker's session refuses whatever writes.
constexpr auto kReadingRoutes = std::to_array<std::string_view>(
    {"GET /api/v1/me", "GET /api/v1/sources", "POST /api/v1/query", "POST /api/v1/stream",
     "POST /api/v1/search", "GET /api/v1/lists", "GET /api/v1/lists/{name}", "GET /api/v1/alerts",
     "GET /api/v1/alerts/{id}", "GET /api/v1/alerts/suppressions", "POST /api/v1/detect/check",
     "POST /api/v1/detect/run"});

}  // namespace

std::string PrincipalFor(const Route& route, const Call& call, const lake::Identity& identity) {
  const std::optional<std::string> header = call.Header("tarn-view-as");
  if (!header) return identity.principal;
  const std::string name = net::PercentDecode(*header);
  if (!policy::IsName(name))
    throw Error(ErrorCode::kUsage, "the header Tarn-View-As must have a principal's name, percent-encoded");
  if (std::ranges::find(kReadingRoutes, route.method + " " + route.path) == kReadingRoutes.end())
    throw HttpError(
        {403, "PERMISSION_DENIED", "this cannot be done while viewing the lake as another principal"});
  return policy::OnlookerName(identity.principal, name);
}

}  // namespace tarn::server
