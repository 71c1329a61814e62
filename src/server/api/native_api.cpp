#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ingest/definition/yaml_json.h"
#include "server/api/detect_routes.h"
#include "server/api/routes.h"

namespace tarn::server {
namespace {

using nlohmann::json;

json Describe() {
  json description = json::object();
  for (const char* fragment : {
#include "openapi.inc"
       })
    description.update(ingest::YamlToJson(YAML::Load(fragment)), true);
  return description;
}

class NativeApi final : public Part {
 public:
  explicit NativeApi(Context& context) : context_(context) {}

  void AddRoutes(Routes& routes) override {
    AddDescriptionRoute(routes);
    AddSqlRoutes(context_, routes);
    AddCommandRoutes(context_, routes);
    AddReplayRoute(routes);
    AddDetectRoutes(routes);
    AddAlertRoutes(routes);
    AddSearchRoutes(routes);
    AddSavedQueryRoutes(routes);
  }

 private:
  Context& context_;
};

}  // namespace

void AddDescriptionRoute(Routes& routes) {
  const auto describe = [](Call& /*call*/) {
    static const net::Response response = JsonResponse(Describe());
    return response;
  };
  routes.push_back({.method = "GET", .path = "/api/v1/openapi.json", .handle = describe, .open = true});
}

json ReadFields(Call& call, std::initializer_list<std::string_view> keys) {
  json body = call.Json();
  for (auto field = body.begin(); field != body.end();) {
    if (std::ranges::find(keys, field.key()) == keys.end()) {
      throw Error(ErrorCode::kUsage,
                  fmt::format("the body has an unknown key {:?}", field.key().substr(0, 100)),
                  Hint{fmt::format("the keys here are {}", fmt::join(keys, ", "))});
    }
    field = field->is_null() ? body.erase(field) : std::next(field);
  }
  return body;
}

std::unique_ptr<Part> NewNativeApi(Context& context) { return std::make_unique<NativeApi>(context); }

}  // namespace tarn::server
