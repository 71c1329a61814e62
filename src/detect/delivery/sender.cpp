#include "detect/delivery/sender.h"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/catalog.h"
#include "detect/delivery/transport.h"
#include "query/alerts/json_rows.h"

namespace tarn::detect {
namespace {

using Outcome = Attempt::Outcome;

/// Reading alerts is a query, so several are read at once.
constexpr std::size_t kBatch = 64;

class Round {
 public:
  Round(const Sending& sending, Outbox& outbox)
      : sending_(sending), outbox_(outbox), transport_(sending.destination, sending.cancel) {}

  void Run(DeliveryRound& round) {
    while (!stopped()) {
      const std::vector<Outbox::Due> batch = outbox_.FindDue(kBatch);
      if (batch.empty()) return;
      // If this fails, each is read by itself, and fails by itself.
      read_.clear();
      if (batch.size() > 1) Read(batch);
      for (const Outbox::Due& due : batch) {
        if (stopped()) return;
        const Attempt attempt = Try(due);
        const Outbox::Settled settled = outbox_.Settle(due, attempt);
        if (settled == Outbox::Settled::kByAnother) return;
        if (settled == Outbox::Settled::kDone) {
          ++(attempt.outcome == Outcome::kSent ? round.sent : round.withheld);
          continue;
        }
        ++(settled == Outbox::Settled::kGivenUp ? round.failed : round.postponed);
        round.error = attempt.error;
        // The destination may be resting now.
        const std::vector<Outbox::Due> next = outbox_.FindDue(1);
        if (next.empty() || next[0].queue != due.queue || next[0].position != due.position + 1) break;
      }
    }
  }

 private:
  bool stopped() const { return sending_.stop != nullptr && sending_.stop->cancelled(); }

  /// Returns why not, or nothing.
  std::string Read(const std::vector<Outbox::Due>& batch) {
    const Destination& destination = sending_.destination;
    std::vector<std::string> ids;
    ids.reserve(batch.size());
    for (const Outbox::Due& due : batch) ids.push_back(due.entry.alert_id);
    try {
      std::vector<StoredAlert> alerts;
      query::RunInStatement(sending_.queries(),
                            {.session = {.principal = destination.principal},
                             .action = "deliver alerts",
                             .text = destination.name,
                             .cancel = sending_.cancel,
                             .routine = destination.principal.empty()},
                            [&](query::StatementContext& context) { alerts = ReadAlerts(context, ids); });
      for (const std::string& id : ids) read_[id].reset();
      for (const StoredAlert& alert : alerts) read_[alert.id] = alert;
      return {};
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      return fmt::format("the alert could not be read{}{}: {}", destination.principal.empty() ? "" : " as ",
                         destination.principal, ErrorCodeName(error.code()));
    }
  }

  Attempt Try(const Outbox::Due& due) {
    if (!read_.contains(due.entry.alert_id)) {
      if (std::string error = Read({due}); !error.empty()) return {Outcome::kFailed, std::move(error)};
    }
    const std::optional<StoredAlert>& alert = read_.at(due.entry.alert_id);
    return alert ? transport_.Send(*alert) : Attempt{Outcome::kWithheld};
  }

  const Sending& sending_;
  Outbox& outbox_;
  Transport transport_;
  /// By id. Nothing for one that is not to be seen.
  std::map<std::string, std::optional<StoredAlert>> read_;
};

}  // namespace

DeliveryRound SendDue(const Sending& sending) {
  DeliveryRound round{.destination = sending.destination.name};
  std::optional<Outbox> outbox = Outbox::Open(sending.catalog, sending.destination);
  if (!outbox || outbox->FindDue(1).empty()) return round;
  if (const auto turn = sending.catalog.leases().TakePlace("deliver " + sending.destination.name, 1))
    Round(sending, *outbox).Run(round);
  return round;
}

}  // namespace tarn::detect
