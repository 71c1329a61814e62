#pragma once

#include <memory>

#include "base/cancel.h"
#include "detect/alerts/reader.h"
#include "detect/delivery/destination.h"
#include "detect/delivery/outbox.h"

namespace tarn::storage {
class SnsTopic;
}

namespace tarn::detect {

/// Sends alerts to one destination. For one thread at a time.
class Transport {
 public:
  /// `cancel` may be null.
  Transport(const Destination& destination, const CancelToken* cancel);
  ~Transport();

  /// Tries once. Throws only kCancelled.
  Attempt Send(const StoredAlert& alert);

 private:
  Attempt Post(const StoredAlert& alert) const;
  Attempt Publish(const StoredAlert& alert);

  const Destination& destination_;
  const CancelToken* cancel_;
  std::unique_ptr<storage::SnsTopic> topic_;
};

}  // namespace tarn::detect
