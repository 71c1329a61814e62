#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "detect/alerts/recorder.h"

namespace tarn::catalog {
class Catalog;
}

namespace tarn::detect {

/// The `alerts` section of tarn.yml.
struct DeliveryOptions;
struct Destination;

/// The checkpoints that put these alerts into the outbox of each destination that takes them.
std::vector<catalog::Checkpoint> Enqueue(const catalog::Warehouse& warehouse, const DeliveryOptions& options,
                                         const std::vector<NewAlert>& alerts);

/// Empty unless the rule's `alert.notify` names a destination that is not in `options`, which may be null.
std::string NotifyProblem(const DeliveryOptions* options, const Rule& rule);

/// How one try at sending ended.
struct Attempt {
  enum class Outcome : std::uint8_t {
    kSent,
    kWithheld,   ///< The alert was erased, or the destination's principal may not read it.
    kThrottled,  ///< It keeps its place.
    kFailed,     ///< It may pass later.
    kRefused,    ///< It never will as it is.
  };

  Outcome outcome = Outcome::kSent;
  /// Holds no secret, and nothing of the alert.
  std::string error;
  /// How long the destination asked to be left alone.
  Micros pause = 0;
};

struct OutboxEntry {
  std::string alert_id;
  Micros queued = 0;
  std::int64_t attempts = 0;
  Micros first_attempt = 0;
  Micros last_attempt = 0;
  std::string error;
};

/// A time of 0 is none.
struct OutboxStatus {
  /// Not tried yet, or to be tried again.
  std::int64_t backlog = 0;
  std::int64_t failed = 0;
  std::int64_t sent = 0;
  std::int64_t withheld = 0;
  /// When the entry was queued that is longest at the front of the backlog.
  Micros oldest = 0;
  Micros next_attempt = 0;
  Micros last_sent = 0;
  Micros last_error_time = 0;
  std::string last_error;
};

/// What one destination is still to get: queues of alerts' ids, among the checkpoints of system.alerts.
///
/// Detection writes only the first queue's entries and its end, and everything here only the rest, so neither
/// makes the other's commit fail. Safe with several processes, though only one should send.
class Outbox {
 public:
  struct Due {
    std::size_t queue = 0;
    std::int64_t position = 0;
    OutboxEntry entry;
  };
  enum class Settled : std::uint8_t { kDone, kPostponed, kGivenUp, kByAnother };

  /// Nothing before the lake has system.alerts.
  static std::optional<Outbox> Open(catalog::Catalog& catalog, const Destination& destination);

  /// From the front of one queue, what was due when the outbox was opened. New alerts come first.
  std::vector<Due> FindDue(std::size_t most) const;
  /// Durable on return.
  Settled Settle(const Due& due, const Attempt& attempt);

  OutboxStatus Status() const;
  /// What was given up, the earliest first.
  std::vector<OutboxEntry> Failed(std::size_t most) const;
  /// Makes what was given up, and the whole backlog, due now. Returns how many had been given up.
  std::int64_t Retry();
  /// Forgets what was given up, and returns how many.
  std::int64_t Discard();

 private:
  struct Progress;

  Outbox(catalog::Catalog& catalog, std::string table_uuid, const Destination& destination);

  std::optional<std::string> Find(const std::string& key) const;
  Progress Load() const;
  OutboxEntry EntryAt(std::size_t queue, std::int64_t position) const;
  Micros DueTime(const Progress& progress, std::size_t queue, const OutboxEntry& entry) const;
  void Push(Progress& progress, std::size_t queue, const OutboxEntry& entry) const;
  /// False if another process was first.
  bool Store(const Progress& progress);
  std::int64_t TakeFailed(bool retry);

  catalog::Catalog& catalog_;
  std::string table_uuid_;
  const Destination& destination_;
  /// As it was opened.
  std::int64_t queued_ = 0;
  Micros opened_ = Now();
};

}  // namespace tarn::detect
