#include "lake/detection.h"

#include <nlohmann/json.hpp>

#include "server/api/result_answer.h"
#include "server/api/routes.h"
#include "server/part.h"

namespace tarn::server {
namespace {

net::Response Respond(bool stream, const std::function<void(query::ResultSink&)>& run) {
  return RespondWithResult(stream, [run](query::ResultSink& sink) {
    run(sink);
    return query::Stats();
  });
}

net::Response Status(Call& call) {
  return Respond(call.Query("stream") == "true", std::bind_front(lake::ShowDetection, call.lake()));
}

net::Response Once(Call& call) {
  return Respond(ReadFields(call, {"stream"}).value("stream", false),
                 [&call](query::ResultSink& sink) { lake::DetectOnce(call.lake(), sink, &call.cancel()); });
}

class Detection final : public Part {
 public:
  explicit Detection(Context& context) : live_(context.lake, context.metrics) {}

  void AddRoutes(Routes& routes) override {
    routes.push_back({"GET", "/api/v1/detect/status", Status});
    routes.push_back({"POST", "/api/v1/detect/once", Once});
  }

  void Start() override { live_.Start(); }
  void Drain() override { live_.Drain(); }
  void Stop() override { live_.Stop(); }

 private:
  lake::LiveDetection live_;
};

}  // namespace

std::unique_ptr<Part> NewDetection(Context& context) { return std::make_unique<Detection>(context); }

}  // namespace tarn::server
