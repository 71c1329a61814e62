#include "ingest/replay/request.h"
#include "server/api/routes.h"
#include "server/push/ingest_json.h"

namespace tarn::server {
namespace {

net::Response Replay(Call& call) {
  const nlohmann::json body = ReadFields(call, {"quarantine", "raw", "since", "until", "dedupe", "dry_run"});
  const auto time = [&](const char* key) {
    return body.contains(key) ? std::optional(ingest::ReadRangeEnd(body.at(key), key)) : std::nullopt;
  };
  return JsonResponse(call.lake().Replay({.source = call.Path("source"),
                                          .quarantine = body.value("quarantine", false),
                                          .raw = body.value("raw", false),
                                          .since = time("since"),
                                          .until = time("until"),
                                          .dedupe = body.value("dedupe", false),
                                          .dry_run = body.value("dry_run", false),
                                          .cancel = &call.cancel()}));
}

}  // namespace

void AddReplayRoute(Routes& routes) { routes.push_back({"POST", "/api/v1/replay/{source}", Replay}); }

}  // namespace tarn::server
