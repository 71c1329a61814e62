#include <nlohmann/json.hpp>

#include "lake/saved_queries.h"
#include "server/api/routes.h"

namespace tarn::server {
namespace {

using nlohmann::json;

json ToJson(const query::SavedQuery& query) {
  return {{"name", query.name}, {"sql", query.sql}, {"saved", FormatTime(query.saved)}};
}

net::Response List(Call& call) {
  json queries = json::array();
  for (const query::SavedQuery& query : lake::ListSavedQueries(call.lake())) queries.push_back(ToJson(query));
  return JsonResponse({{"queries", std::move(queries)}});
}

net::Response Save(Call& call) {
  return JsonResponse(
      ToJson(lake::SaveQuery(call.lake(), call.Path("name"), ReadFields(call, {"sql"}).at("sql"))));
}

net::Response Drop(Call& call) {
  lake::DropSavedQuery(call.lake(), call.Path("name"));
  return JsonResponse(json::object());
}

}  // namespace

void AddSavedQueryRoutes(Routes& routes) {
  routes.insert(routes.end(), {
                                  {"GET", "/api/v1/saved-queries", List},
                                  {"PUT", "/api/v1/saved-queries/{name}", Save},
                                  {"DELETE", "/api/v1/saved-queries/{name}", Drop},
                              });
}

}  // namespace tarn::server
