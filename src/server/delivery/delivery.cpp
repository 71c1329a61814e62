#include "lake/delivery.h"

#include <nlohmann/json.hpp>
#include <thread>

#include "base/log.h"
#include "detect/delivery/destination.h"
#include "lake/background.h"
#include "lake/state.h"
#include "server/delivery/answers.h"
#include "server/part.h"

namespace tarn::server {
namespace {

constexpr std::chrono::milliseconds kLookEvery{500};
constexpr std::chrono::seconds kLongestRest{60};

constexpr Metric kAttempts{"tarn_deliveries_total", Metric::Kind::kCounter,
                           "This server's attempts to send an alert, by destination and outcome."};
constexpr Metric kBacklog{"tarn_delivery_backlog", Metric::Kind::kGauge, "Alerts that are still to be sent."};
constexpr Metric kFailed{"tarn_delivery_failed", Metric::Kind::kGauge, "Alerts that were given up."};
constexpr Metric kAge{"tarn_delivery_backlog_age_seconds", Metric::Kind::kGauge,
                      "How long the front of the backlog has waited."};

/// Each destination has a thread, so that a slow one delays no other.
class Delivery final : public Part {
 public:
  explicit Delivery(Context& context) : context_(context) {}

  void AddRoutes(Routes& routes) override {
    routes.push_back({"GET", "/api/v1/destinations", [](Call& call) {
                        return JsonResponse(AnswerOfDestinations(call.lake(), "", "", nullptr));
                      }});
    for (const std::string verb : {"failed", "test", "retry", "discard"}) {
      routes.push_back(
          {verb == "failed" ? "GET" : "POST", "/api/v1/destinations/{name}/" + verb, [verb](Call& call) {
             return JsonResponse(AnswerOfDestinations(call.lake(), call.Path("name"), verb, &call.cancel()));
           }});
    }
  }

  void Start() override {
    if (!context_.config.alerts) return;
    for (const detect::Destination& destination : context_.config.alerts->destinations)
      senders_.emplace_back([this, &destination](const std::stop_token& stop) { Serve(destination, stop); });
  }

  void Drain() override {
    draining_.Cancel();
    for (std::jthread& sender : senders_) sender.request_stop();
  }

  void Stop() override {
    Drain();
    senders_.clear();
  }

  void Measure() override {
    try {
      for (const lake::DestinationStatus& each : lake::ListDestinations(context_.lake)) {
        const Labels labels = {{"destination", each.name}};
        const Micros age = each.outbox.oldest == 0 ? 0 : Now() - each.outbox.oldest;
        context_.metrics.Record(kBacklog, labels, static_cast<double>(each.outbox.backlog));
        context_.metrics.Record(kFailed, labels, static_cast<double>(each.outbox.failed));
        context_.metrics.Record(kAge, labels, static_cast<double>(age) / kMicrosPerSecond);
      }
    } catch (const Error& error) {
      // The other metrics matter most while the catalog is away.
      Log(LogLevel::kWarning, "outbox not measured", {{"code", lake::CodeOf(error)}});
    }
  }

 private:
  void Serve(const detect::Destination& destination, const std::stop_token& stop) {
    Lake::State& state = context_.lake.state();
    const auto queries = [&]() -> query::Service& { return state.Queries(); };
    std::int64_t failures = 0;
    while (lake::Pause(stop, failures == 0 ? kLookEvery : lake::BackOff(failures, kLongestRest))) {
      try {
        Report(detect::SendDue(
            {destination, state.Require().catalog(), queries, &draining_, &context_.out_of_time}));
        failures = 0;
      } catch (const std::exception& exception) {
        ++failures;
        Log(LogLevel::kWarning, "delivery interrupted",
            {{"destination", destination.name}, {"code", lake::CodeOf(exception)}});
      }
    }
  }

  void Report(const detect::DeliveryRound& round) {
    LogFields fields = {{"destination", round.destination}};
    for (const auto& [outcome, count] :
         {std::pair("sent", round.sent), std::pair("withheld", round.withheld),
          std::pair("postponed", round.postponed), std::pair("failed", round.failed)}) {
      context_.metrics.Record(kAttempts, {{"destination", round.destination}, {"outcome", outcome}},
                              static_cast<double>(count));
      if (count > 0) fields.emplace_back(outcome, count);
    }
    if (fields.size() == 1) return;
    if (round.error.empty()) return Log(LogLevel::kInfo, "alerts delivered", fields);
    fields.emplace_back("error", round.error);
    Log(round.failed > 0 ? LogLevel::kError : LogLevel::kWarning, "delivery failed", fields);
  }

  Context& context_;
  CancelToken draining_;
  std::vector<std::jthread> senders_;
};

}  // namespace

std::unique_ptr<Part> NewDelivery(Context& context) { return std::make_unique<Delivery>(context); }

}  // namespace tarn::server
