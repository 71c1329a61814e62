#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/cancel.h"

namespace tarn::query {
class Service;
}
namespace tarn::catalog {
class Catalog;
}

namespace tarn::detect {

struct Destination;

struct DeliveryRound {
  std::string destination;
  std::int64_t sent = 0;
  std::int64_t withheld = 0;
  /// These will be tried again.
  std::int64_t postponed = 0;
  /// These are given up.
  std::int64_t failed = 0;
  /// The last one, or empty.
  std::string error;
};

struct Sending {
  const Destination& destination;
  catalog::Catalog& catalog;
  /// The SQL engine, which is asked for only if something is due.
  std::function<query::Service&()> queries;
  /// Ends the round after the message that is under way. Either may be null.
  const CancelToken* stop = nullptr;
  /// Breaks off that message too, which stays due.
  const CancelToken* cancel = nullptr;
};

/// Tries once each alert that is due, unless another process is sending to that destination. An alert leaves
/// the outbox only after it was taken, so a kill between the two sends it again.
DeliveryRound SendDue(const Sending& sending);

}  // namespace tarn::detect
