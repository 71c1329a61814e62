#include "lake/push/batcher.h"

#include <algorithm>

#include "base/cores.h"
#include "lake/push/allowance.h"

namespace tarn::lake {
namespace {

/// Beyond `batch_age`. Most clients give up after a minute.
constexpr std::chrono::seconds kLongestWait{30};
/// Of `batch_age`: a pause this long means that no more senders are coming.
constexpr int kLullsInAge = 10;
/// Smaller batches are at least a lull apart, or a trickle would leave a file for each request.
constexpr std::size_t kWorthAFile = 512 * kKiB;

}  // namespace

struct Batcher::Ticket {
  const ingest::Parcel& parcel;
  Clock::time_point arrived = Clock::now();
  bool taken = false;
  std::optional<ingest::Delivery> delivery;
};

Batcher::Batcher(const catalog::Warehouse& warehouse, const Config& config, ingest::SourceDefinition source)
    : options_(config.push), target_(warehouse, config.ingest, std::move(source), config.push.archive) {
  const std::size_t threads =
      config.ingest.threads > 0 ? config.ingest.threads : std::clamp<std::size_t>(UsableCores(), 2, 8);
  workers_.reserve(threads);
  while (workers_.size() < threads)
    workers_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
}

Batcher::~Batcher() = default;

ingest::Delivery Batcher::Store(const ingest::Parcel& parcel, const CancelToken& cancel) {
  Ticket ticket{parcel};
  std::unique_lock lock(mutex_);
  const auto place = queue_.insert(queue_.end(), &ticket);
  queued_bytes_ += parcel.messages.size();
  last_change_ = ticket.arrived;
  queued_.notify_all();
  while (!delivered_.wait_for(lock, std::chrono::milliseconds(250),
                              [&] { return ticket.delivery.has_value(); })) {
    if (ticket.taken ||
        (!cancel.cancelled() && Clock::now() < ticket.arrived + options_.batch_age + kLongestWait))
      continue;
    queue_.erase(place);
    queued_bytes_ -= parcel.messages.size();
    cancel.ThrowIfCancelled();
    throw Overload("logs arrive faster than they can be stored");
  }
  return std::move(*ticket.delivery);
}

void Batcher::Hurry() {
  const std::scoped_lock lock(mutex_);
  hurried_ = true;
  queued_.notify_all();
}

std::optional<Batcher::Clock::time_point> Batcher::DueTime() const {
  if (queue_.empty()) return std::nullopt;
  const Clock::time_point oldest = queue_.front()->arrived;
  if (hurried_ || queued_bytes_ >= options_.batch_size) return oldest;
  if (being_written_ > 0) return oldest + options_.batch_age;
  const auto lull = options_.batch_age / kLullsInAge;
  if (queue_.size() < expected_) return std::min(oldest + options_.batch_age, last_change_ + lull);
  return queued_bytes_ < kWorthAFile ? std::max(oldest, last_taken_ + lull) : oldest;
}

std::vector<Batcher::Ticket*> Batcher::TakeBatch() {
  std::vector<Ticket*> batch;
  for (std::size_t bytes = 0; !queue_.empty() && bytes < options_.batch_size; queue_.pop_front()) {
    Ticket& ticket = *batch.emplace_back(queue_.front());
    ticket.taken = true;
    bytes += ticket.parcel.messages.size();
    queued_bytes_ -= ticket.parcel.messages.size();
  }
  being_written_ += batch.size();
  last_taken_ = Clock::now();
  return batch;
}

void Batcher::Work(const std::stop_token& stop) {
  std::optional<ingest::BatchWriter> writer;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::optional<Clock::time_point> due = DueTime();
    if (!due || *due > Clock::now()) {
      queued_.wait_until(lock, stop, due.value_or(Clock::now() + std::chrono::hours(1)),
                         [&] { return DueTime() != due; });
      continue;
    }
    const std::vector<Ticket*> batch = TakeBatch();
    lock.unlock();
    std::vector<ingest::Delivery> deliveries;
    try {
      std::vector<const ingest::Parcel*> parcels(batch.size());
      std::ranges::transform(batch, parcels.begin(), [](const Ticket* ticket) { return &ticket->parcel; });
      if (!writer) writer.emplace(target_);
      deliveries = writer->Write(parcels);
    } catch (const std::exception& error) {
      deliveries.assign(batch.size(), {.failure = Error(ErrorCode::kInternal, error.what())});
    }
    lock.lock();
    for (std::size_t i = 0; i < batch.size(); ++i) batch[i]->delivery = std::move(deliveries[i]);
    expected_ = being_written_ + queue_.size();
    being_written_ -= batch.size();
    last_change_ = Clock::now();
    delivered_.notify_all();
    queued_.notify_all();
  }
}

}  // namespace tarn::lake
