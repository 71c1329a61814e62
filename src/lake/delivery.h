#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "detect/delivery/outbox.h"
#include "detect/delivery/sender.h"
#include "lake/lake.h"

// The sending of alerts to the destinations in tarn.yml. All of it is for administrators, and a name that is
// no destination's throws kNotFound.
namespace tarn::lake {

using detect::DeliveryRound;

/// Tries once whatever is due, at all destinations side by side. `cancel` may be null.
std::vector<DeliveryRound> DeliverDue(const Lake& lake, const CancelToken* cancel = nullptr);

struct DestinationStatus {
  std::string name;
  std::string type;
  /// Whose rights choose its alerts. Empty for the lake's owner.
  std::string principal;
  detect::OutboxStatus outbox;
};

std::vector<DestinationStatus> ListDestinations(const Lake& lake);

/// Sends a made-up alert at once, past the outbox. Returns why it was not taken, or nothing.
std::string TestDestination(const Lake& lake, const std::string& name, const CancelToken* cancel = nullptr);

/// The earliest thousand of the alerts that were given up.
std::vector<detect::OutboxEntry> ListFailedDeliveries(const Lake& lake, const std::string& name);
/// Makes those, and the destination's backlog, due now. Returns how many had been given up.
std::int64_t RetryDeliveries(const Lake& lake, const std::string& name);
std::int64_t DiscardFailedDeliveries(const Lake& lake, const std::string& name);

}  // namespace tarn::lake
