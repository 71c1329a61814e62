#include "server/delivery/answers.h"

#include <nlohmann/json.hpp>

#include "lake/delivery.h"

namespace tarn::server {
namespace {

using Json = nlohmann::json;

Json Second(Micros time) { return time == 0 ? Json() : Json(FormatTime(time - (time % kMicrosPerSecond))); }
Json Text(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json List(const Lake& lake) {
  Json all = Json::array();
  for (const auto& [name, type, principal, outbox] : lake::ListDestinations(lake)) {
    all.push_back({{"name", name},
                   {"type", type},
                   {"as", Text(principal)},
                   {"sent", outbox.sent},
                   {"withheld", outbox.withheld},
                   {"backlog", outbox.backlog},
                   {"failed", outbox.failed},
                   {"oldest", Second(outbox.oldest)},
                   {"next_attempt", Second(outbox.next_attempt)},
                   {"last_sent", Second(outbox.last_sent)},
                   {"last_error", Text(outbox.last_error)},
                   {"last_error_time", Second(outbox.last_error_time)}});
  }
  return {{"destinations", std::move(all)}};
}

Json ListFailed(const Lake& lake, const std::string& name) {
  Json all = Json::array();
  for (const detect::OutboxEntry& entry : lake::ListFailedDeliveries(lake, name)) {
    all.push_back({{"alert_id", entry.alert_id},
                   {"queued", Second(entry.queued)},
                   {"attempts", entry.attempts},
                   {"last_attempt", Second(entry.last_attempt)},
                   {"error", entry.error}});
  }
  return {{"failed", std::move(all)}};
}

}  // namespace

Json AnswerOfDestinations(const Lake& lake, const std::string& name, const std::string& verb,
                          const CancelToken* cancel) {
  if (verb == "failed") return ListFailed(lake, name);
  if (verb == "retry") return {{"retried", lake::RetryDeliveries(lake, name)}};
  if (verb == "discard") return {{"discarded", lake::DiscardFailedDeliveries(lake, name)}};
  if (verb != "test") return List(lake);
  const std::string error = lake::TestDestination(lake, name, cancel);
  return {{"delivered", error.empty()}, {"error", Text(error)}};
}

}  // namespace tarn::server
