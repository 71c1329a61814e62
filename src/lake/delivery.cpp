#include "lake/delivery.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <ranges>
#include <span>

#include "detect/delivery/messages.h"
#include "detect/delivery/transport.h"
#include "lake/state.h"

namespace tarn::lake {
namespace {

using detect::Destination;
using detect::Outbox;

constexpr std::size_t kMostListed = 1000;

std::span<const Destination> DestinationsOf(const Lake& lake) {
  const auto& options = lake.state().config.alerts;
  return options ? std::span(options->destinations) : std::span<const Destination>();
}

const Destination& RequireDestination(const Lake& lake, const std::string& name) {
  const auto& options = lake.state().config.alerts;
  if (const Destination* found = options ? options->Find(name) : nullptr) return *found;
  const auto names = DestinationsOf(lake) | std::views::transform(&Destination::name);
  throw Error(ErrorCode::kNotFound, fmt::format("there is no destination {:?}", name),
              Hint{names.empty() ? "add one under alerts.destinations in tarn.yml"
                                 : fmt::format("tarn.yml has: {}", fmt::join(names, ", "))});
}

std::optional<Outbox> OutboxOf(const Lake& lake, const Destination& destination) {
  const catalog::Warehouse* warehouse = lake.state().Find();
  return warehouse == nullptr ? std::nullopt : Outbox::Open(warehouse->catalog(), destination);
}

void Administer(const Lake& lake, const std::string& action, const std::string& name,
                const std::function<void(const Destination&)>& work) {
  lake.state().Act(lake.principal(), action, name, [&](policy::Guard& guard) {
    guard.RequireAdministrator("run `tarn destinations`");
    const Destination& destination = RequireDestination(lake, name);
    lake.state().RecordStart(guard);
    work(destination);
  });
}

std::int64_t TakeFailed(const Lake& lake, const std::string& action, const std::string& name,
                        std::int64_t (Outbox::*take)()) {
  std::int64_t count = 0;
  Administer(lake, action, name, [&](const Destination& destination) {
    if (std::optional<Outbox> outbox = OutboxOf(lake, destination)) count = std::invoke(take, *outbox);
  });
  return count;
}

}  // namespace

std::vector<DeliveryRound> DeliverDue(const Lake& lake, const CancelToken* cancel) {
  Lake::State& state = lake.state();
  state.RequireAdministrator(lake.principal(), "detect once");
  const catalog::Warehouse* warehouse = state.Find();
  if (warehouse == nullptr) return {};
  const auto queries = [&]() -> query::Service& { return state.Queries(); };
  std::vector<std::future<DeliveryRound>> running;
  for (const Destination& destination : DestinationsOf(lake)) {
    running.push_back(
        std::async(std::launch::async, detect::SendDue,
                   detect::Sending{destination, warehouse->catalog(), queries, cancel, cancel}));
  }
  std::vector<DeliveryRound> rounds;
  rounds.reserve(running.size());
  for (std::future<DeliveryRound>& round : running) rounds.push_back(round.get());
  return rounds;
}

std::vector<DestinationStatus> ListDestinations(const Lake& lake) {
  lake.state().RequireAdministrator(lake.principal(), "destinations");
  std::vector<DestinationStatus> all;
  for (const Destination& destination : DestinationsOf(lake)) {
    const std::optional<Outbox> outbox = OutboxOf(lake, destination);
    all.push_back({destination.name, std::string(NameOf(destination.type)), destination.principal,
                   outbox ? outbox->Status() : detect::OutboxStatus()});
  }
  return all;
}

std::string TestDestination(const Lake& lake, const std::string& name, const CancelToken* cancel) {
  std::string error;
  Administer(lake, "test destination", name, [&](const Destination& destination) {
    error = detect::Transport(destination, cancel).Send(detect::TestAlert()).error;
  });
  return error;
}

std::vector<detect::OutboxEntry> ListFailedDeliveries(const Lake& lake, const std::string& name) {
  lake.state().RequireAdministrator(lake.principal(), "destinations");
  const std::optional<Outbox> outbox = OutboxOf(lake, RequireDestination(lake, name));
  return outbox ? outbox->Failed(kMostListed) : std::vector<detect::OutboxEntry>();
}

std::int64_t RetryDeliveries(const Lake& lake, const std::string& name) {
  return TakeFailed(lake, "retry deliveries", name, &Outbox::Retry);
}

std::int64_t DiscardFailedDeliveries(const Lake& lake, const std::string& name) {
  return TakeFailed(lake, "discard deliveries", name, &Outbox::Discard);
}

}  // namespace tarn::lake
