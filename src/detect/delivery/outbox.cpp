#include "detect/delivery/outbox.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/log.h"
#include "catalog/warehouse.h"
#include "detect/alerts/alert_spec.h"
#include "detect/delivery/destination.h"

namespace tarn::detect {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(OutboxEntry, alert_id, queued, attempts, first_attempt,
                                                last_attempt, error)

namespace {

using Json = nlohmann::json;
using Outcome = Attempt::Outcome;

// Queue N holds what has failed N times. All of its entries wait equally long, so its front is due first.
constexpr std::size_t kUntried = 0;
constexpr std::size_t kLongestWait = 10;
constexpr std::size_t kGivenUp = kLongestWait + 1;

/// Entries are forgotten by the start of their keys, so many at a time.
constexpr std::int64_t kBlock = 64;

/// One bad message makes no other wait. After this many failures in a row, the destination rests.
constexpr std::int64_t kFailuresBeforeRest = 3;
constexpr std::int64_t kMostRestDoublings = 5;

std::string KeyOf(const Destination& destination, std::string_view part) {
  return fmt::format("outbox/{}/{}", destination.name, part);
}
std::string BlockKey(const Destination& destination, std::size_t queue, std::int64_t block) {
  return KeyOf(destination, fmt::format("{}/{}/", queue, block));
}
std::string EntryKey(const Destination& destination, std::size_t queue, std::int64_t position) {
  return BlockKey(destination, queue, position / kBlock) + std::to_string(position % kBlock);
}

template <typename Value>
std::string Encode(const Value& value) {
  return Json(value).dump(-1, ' ', true, Json::error_handler_t::replace);
}

template <typename Value>
Value Decode(const std::optional<std::string>& text) {
  try {
    return text ? Json::parse(*text).get<Value>() : Value();
  } catch (const Json::exception&) {
    throw Error(ErrorCode::kCorrupt, "an outbox in the catalog is damaged");
  }
}

/// New alerts and retries each have one, so that messages which keep failing do not hold up new ones.
struct Pace {
  std::int64_t failures = 0;
  Micros not_before = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Pace, failures, not_before)

struct Stored {
  std::array<std::int64_t, kGivenUp + 1> fronts{};
  /// But for that of kUntried.
  std::array<std::int64_t, kGivenUp + 1> ends{};
  Pace untried;
  Pace retries;
  /// What last failed before this need not wait.
  Micros hurried = 0;
  std::int64_t sent = 0;
  std::int64_t withheld = 0;
  Micros last_sent = 0;
  Micros last_error_time = 0;
  std::string last_error;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Stored, fronts, ends, untried, retries, hurried, sent,
                                                withheld, last_sent, last_error_time, last_error)

void NoteAttempt(Stored& state, Pace& pace, const Attempt& attempt, Micros now, Micros first_retry) {
  if (attempt.outcome == Outcome::kWithheld) {
    ++state.withheld;
  } else if (attempt.outcome == Outcome::kSent) {
    ++state.sent;
    state.last_sent = now;
    state.untried = state.retries = {};
  } else {
    state.last_error = attempt.error;
    state.last_error_time = now;
  }
  if (attempt.outcome == Outcome::kFailed && ++pace.failures >= kFailuresBeforeRest)
    pace.not_before =
        now + (first_retry << std::min(pace.failures - kFailuresBeforeRest, kMostRestDoublings));
  Micros pause = attempt.pause;
  if (attempt.outcome == Outcome::kThrottled && pause == 0)
    pause = first_retry << std::min(pace.failures++, kMostRestDoublings);
  if (pause == 0) return;
  for (Pace* each : {&state.untried, &state.retries})
    each->not_before = std::max(each->not_before, now + pause);
}

}  // namespace

std::string NotifyProblem(const DeliveryOptions* options, const Rule& rule) {
  std::vector<std::string> unknown = AlertSpecOf(rule).notify.value_or(std::vector<std::string>());
  std::erase_if(unknown, [&](const std::string& name) { return options != nullptr && options->Find(name); });
  if (unknown.empty()) return {};
  return fmt::format("`alert.notify` names {}, which tarn.yml lacks under alerts.destinations",
                     fmt::join(unknown, ", "));
}

std::vector<catalog::Checkpoint> Enqueue(const catalog::Warehouse& warehouse, const DeliveryOptions& options,
                                         const std::vector<NewAlert>& alerts) {
  std::map<const Destination*, std::vector<std::string>> ids;
  std::set<const Rule*> checked;
  for (const NewAlert& alert : alerts) {
    for (const Destination* destination : options.For(*alert.rule)) ids[destination].push_back(alert.id);
    if (!checked.insert(alert.rule.get()).second) continue;
    if (const std::string problem = NotifyProblem(&options, *alert.rule); !problem.empty())
      Log(LogLevel::kWarning, "unknown destination", {{"rule", alert.rule->id}, {"problem", problem}});
  }
  std::vector<catalog::Checkpoint> checkpoints;
  if (ids.empty()) return checkpoints;
  const std::string table_uuid = AlertsTableUuid(warehouse);
  for (const auto& [destination, own] : ids) {
    const std::string key = KeyOf(*destination, "queued");
    const std::optional<std::string> queued = warehouse.catalog().FindCheckpoint(table_uuid, key);
    auto end = Decode<std::int64_t>(queued);
    for (const std::string& id : own) {
      checkpoints.push_back({.key = EntryKey(*destination, kUntried, end++),
                             .value = Encode(OutboxEntry{.alert_id = id, .queued = Now()})});
    }
    checkpoints.push_back({.key = key, .expected = queued, .value = Encode(end)});
  }
  return checkpoints;
}

/// The sender's state as it was read, and what is to be stored.
struct Outbox::Progress : Stored {
  std::optional<std::string> text;
  std::vector<catalog::Checkpoint> pushed;
};

Outbox::Outbox(catalog::Catalog& catalog, std::string table_uuid, const Destination& destination)
    : catalog_(catalog),
      table_uuid_(std::move(table_uuid)),
      destination_(destination),
      queued_(Decode<std::int64_t>(Find(KeyOf(destination, "queued")))) {}

std::optional<Outbox> Outbox::Open(catalog::Catalog& catalog, const Destination& destination) {
  const std::optional<catalog::TableRecord> alerts = catalog.FindTable({"system", "alerts"});
  if (!alerts) return std::nullopt;
  return Outbox(catalog, alerts->uuid, destination);
}

std::optional<std::string> Outbox::Find(const std::string& key) const {
  return catalog_.FindCheckpoint(table_uuid_, key);
}

Outbox::Progress Outbox::Load() const {
  const std::optional<std::string> text = Find(KeyOf(destination_, "progress"));
  Progress progress{Decode<Stored>(text), text, {}};
  progress.ends[kUntried] = std::max(queued_, progress.fronts[kUntried]);
  return progress;
}

OutboxEntry Outbox::EntryAt(std::size_t queue, std::int64_t position) const {
  return Decode<OutboxEntry>(Find(EntryKey(destination_, queue, position)));
}

Micros Outbox::DueTime(const Progress& progress, std::size_t queue, const OutboxEntry& entry) const {
  if (queue == kUntried) return progress.untried.not_before;
  const Micros wait = (destination_.first_retry.count() * kMicrosPerMilli) << (queue - 1);
  return std::max(progress.retries.not_before,
                  entry.last_attempt <= progress.hurried ? 0 : entry.last_attempt + wait);
}

void Outbox::Push(Progress& progress, std::size_t queue, const OutboxEntry& entry) const {
  progress.pushed.push_back(
      {.key = EntryKey(destination_, queue, progress.ends.at(queue)++), .value = Encode(entry)});
}

bool Outbox::Store(const Progress& progress) {
  catalog::LedgerUpdate update{.table_uuid = table_uuid_, .checkpoints = progress.pushed};
  update.checkpoints.push_back(
      {.key = KeyOf(destination_, "progress"), .expected = progress.text, .value = Encode<Stored>(progress)});
  if (catalog_.Swap({}, update) != catalog::SwapResult::kDone) return false;
  const auto before = Decode<Stored>(progress.text);
  for (std::size_t queue = 0; queue <= kGivenUp; ++queue) {
    for (std::int64_t block = before.fronts.at(queue) / kBlock; block < progress.fronts.at(queue) / kBlock;
         ++block)
      catalog_.ForgetCheckpoints(BlockKey(destination_, queue, block), std::numeric_limits<Micros>::max());
  }
  return true;
}

std::vector<Outbox::Due> Outbox::FindDue(std::size_t most) const {
  const Progress progress = Load();
  std::vector<Due> due;
  for (std::size_t queue = kUntried; queue < kGivenUp && due.empty(); ++queue) {
    for (std::int64_t at = progress.fronts.at(queue); at < progress.ends.at(queue) && due.size() < most;
         ++at) {
      OutboxEntry entry = EntryAt(queue, at);
      if (DueTime(progress, queue, entry) > opened_) break;
      due.push_back({queue, at, std::move(entry)});
    }
  }
  return due;
}

Outbox::Settled Outbox::Settle(const Due& due, const Attempt& attempt) {
  const Micros now = Now();
  OutboxEntry entry = due.entry;
  ++entry.attempts;
  entry.first_attempt = entry.first_attempt == 0 ? now : entry.first_attempt;
  entry.last_attempt = now;
  entry.error = attempt.error;
  const bool done = attempt.outcome == Outcome::kSent || attempt.outcome == Outcome::kWithheld;
  const bool given_up = attempt.outcome == Outcome::kRefused ||
                        (attempt.outcome == Outcome::kFailed &&
                         now - entry.first_attempt >= destination_.retry_for.count() * kMicrosPerMilli);
  while (true) {
    Progress progress = Load();
    if (progress.fronts.at(due.queue) != due.position) return Settled::kByAnother;
    NoteAttempt(progress, due.queue == kUntried ? progress.untried : progress.retries, attempt, now,
                destination_.first_retry.count() * kMicrosPerMilli);
    if (attempt.outcome != Outcome::kThrottled) {
      ++progress.fronts.at(due.queue);
      if (!done) Push(progress, given_up ? kGivenUp : std::min(due.queue + 1, kLongestWait), entry);
    }
    if (!Store(progress)) continue;
    if (done) return Settled::kDone;
    return given_up ? Settled::kGivenUp : Settled::kPostponed;
  }
}

OutboxStatus Outbox::Status() const {
  const Progress progress = Load();
  OutboxStatus status{.failed = progress.ends[kGivenUp] - progress.fronts[kGivenUp],
                      .sent = progress.sent,
                      .withheld = progress.withheld,
                      .last_sent = progress.last_sent,
                      .last_error_time = progress.last_error_time,
                      .last_error = progress.last_error};
  const auto lower = [](Micros& least, Micros time) { least = least == 0 ? time : std::min(least, time); };
  for (std::size_t queue = kUntried; queue < kGivenUp; ++queue) {
    const std::int64_t waiting = progress.ends.at(queue) - progress.fronts.at(queue);
    if (waiting == 0) continue;
    status.backlog += waiting;
    const OutboxEntry front = EntryAt(queue, progress.fronts.at(queue));
    lower(status.oldest, front.queued);
    lower(status.next_attempt, std::max(opened_, DueTime(progress, queue, front)));
  }
  return status;
}

std::vector<OutboxEntry> Outbox::Failed(std::size_t most) const {
  const Progress progress = Load();
  std::vector<OutboxEntry> entries;
  for (std::int64_t at = progress.fronts[kGivenUp]; at < progress.ends[kGivenUp] && entries.size() < most;
       ++at)
    entries.push_back(EntryAt(kGivenUp, at));
  return entries;
}

std::int64_t Outbox::Retry() { return TakeFailed(/*retry=*/true); }
std::int64_t Outbox::Discard() { return TakeFailed(/*retry=*/false); }

std::int64_t Outbox::TakeFailed(bool retry) {
  // What fails anew meanwhile stays failed.
  const std::int64_t end = Load().ends[kGivenUp];
  std::int64_t taken = 0;
  while (true) {
    Progress progress = Load();
    std::int64_t& front = progress.fronts[kGivenUp];
    const std::int64_t count = std::clamp<std::int64_t>(end - front, 0, kBlock);
    for (std::int64_t at = front; retry && at < front + count; ++at) {
      const OutboxEntry entry = EntryAt(kGivenUp, at);
      Push(progress, kUntried + 1, {.alert_id = entry.alert_id, .queued = entry.queued});
    }
    front += count;
    if (retry) {
      progress.hurried = Now();
      progress.untried = progress.retries = {};
    }
    if (!Store(progress)) continue;
    taken += count;
    if (front >= end) return taken;
  }
}

}  // namespace tarn::detect
