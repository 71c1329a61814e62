// The routes for engines outside Tarn: Trino's access rules, and publishing to Glue for Athena.

#include <nlohmann/json.hpp>

#include "lake/glue/sync.h"
#include "lake/trino_rules.h"
#include "server/api/routes.h"

namespace tarn::server {
namespace {

net::Response SyncGlue(Call& call) {
  const lake::GlueRequest request{.dry_run = ReadFields(call, {"dry_run"}).value("dry_run", false),
                                  .cancel = &call.cancel()};
  nlohmann::json tables = nlohmann::json::array();
  for (const auto& [table, status, detail] : lake::SyncGlue(call.lake(), request))
    tables.push_back({{"table", table}, {"status", status}, {"detail", detail}});
  return JsonResponse({{"tables", tables}});
}

class OutsideEngines final : public Part {
 public:
  void AddRoutes(Routes& routes) override {
    routes.push_back({.method = "GET",
                      .path = "/api/v1/trino/rules",
                      .handle = [this](Call& call) { return ServeRules(call); },
                      .token_in_query = true});
    routes.push_back({.method = "POST", .path = "/api/v1/glue/sync", .handle = SyncGlue});
  }

 private:
  net::Response ServeRules(Call& call) {
    return {.content_type = "application/json",
            .body = rules_.Fetch(call.lake(), call.Query("cluster").value_or(""))};
  }

  lake::TrinoRules rules_;
};

}  // namespace

std::unique_ptr<Part> NewTrinoRules(Context& /*context*/) { return std::make_unique<OutsideEngines>(); }

}  // namespace tarn::server
