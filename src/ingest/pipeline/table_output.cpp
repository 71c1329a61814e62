#include "ingest/pipeline/table_output.h"

#include <algorithm>

#include "ingest/dedupe/deduplicator.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kMostOpenFiles = 128;
/// Syncs and uploads that may wait on storage at once.
constexpr std::size_t kMostPublishing = 8;
/// So many files pay for one more object in the index.
constexpr std::size_t kWorthASegment = 8;

iceberg::Field TimeFieldOf(const iceberg::TableMetadata& table) {
  const iceberg::Field* field = table.schema().FindByPath("ts");
  return field == nullptr ? iceberg::Field() : *field;
}

}  // namespace

TableOutput::TableOutput(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                         iceberg::Schema schema, std::size_t memory)
    : store_(store),
      table_uuid_(table.uuid),
      time_field_(TimeFieldOf(table)),
      format_(table, std::move(schema)),
      // One that takes nothing out is recorded as an append.
      change_(store, table, iceberg::Operation::kOverwrite),
      index_(store, table, memory / 8) {}

TableOutput::Writer TableOutput::Borrow(std::int64_t partition) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(open_, partition, &std::pair<std::int64_t, Writer>::first);
  if (found == open_.end()) {
    lock.unlock();
    return std::make_unique<iceberg::DataFileWriter>(
        store_, format_, std::vector<iceberg::Literal>{partition}, index_.Watch());
  }
  Writer writer = std::move(found->second);
  open_.erase(found);
  return writer;
}

void TableOutput::GiveBack(std::int64_t partition, Writer writer, bool last) {
  writer->EndRowGroup();
  // Filling the last eighth would take ever smaller row groups.
  if (!last && writer->EstimatedSize() < target_size() - (target_size() / 8)) {
    const std::scoped_lock lock(mutex_);
    open_.emplace_back(partition, std::move(writer));
    if (open_.size() <= kMostOpenFiles) return;
    writer = std::move(open_.front().second);
    open_.pop_front();
  }
  Publish(std::move(writer));
}

void TableOutput::Publish(Writer writer) {
  writer->Finish();
  std::future<void> published =
      std::async(std::launch::async, [this, finished = std::move(writer)]() mutable {
        const iceberg::DataFile file = Writer(std::move(finished))->Commit();
        change_.Add(file);
        Count(file);
      });
  std::unique_lock lock(mutex_);
  publishing_.push_back(std::move(published));
  if (publishing_.size() <= kMostPublishing) return;
  std::future<void> oldest = std::move(publishing_.front());
  publishing_.pop_front();
  lock.unlock();
  oldest.get();
}

void TableOutput::Count(const iceberg::DataFile& file) {
  ++files_;
  bytes_ += file.size;
  const auto time = std::ranges::find(file.metrics, time_field_.id, &iceberg::ColumnMetrics::field_id);
  if (time == file.metrics.end() || !time->lower_bound || !time->upper_bound) return;
  const auto read = [&](const std::string& bound) {
    return std::get<std::int64_t>(iceberg::DeserializeLiteral(bound, time_field_.type));
  };
  const TimeSpan span{read(*time->lower_bound), read(*time->upper_bound)};
  const std::scoped_lock lock(mutex_);
  events_ += file.record_count;
  times_ = times_ ? TimeSpan{std::min(times_->first, span.first), std::max(times_->last, span.last)} : span;
}

void TableOutput::NoteArrival(catalog::LedgerUpdate& ledger) const {
  const Micros now = Now();
  if (times_) ledger.arrivals.push_back({table_uuid_, now, events_, now - times_->last, now - times_->first});
}

void TableOutput::AwaitPublishing() {
  std::unique_lock lock(mutex_);
  std::deque<std::future<void>> publishing = std::exchange(publishing_, {});
  lock.unlock();
  for (std::future<void>& file : publishing) file.get();
}

void TableOutput::FinishAllBut(const std::set<std::int64_t>& partitions) {
  std::vector<Writer> finished;
  {
    const std::scoped_lock lock(mutex_);
    if (open_.size() < partitions.size() + kWorthASegment) return;
    for (auto& [partition, writer] : open_) {
      if (!partitions.contains(partition)) finished.push_back(std::move(writer));
    }
    open_.remove_if([](const auto& file) { return file.second == nullptr; });
  }
  for (Writer& writer : finished) Publish(std::move(writer));
  AwaitPublishing();
  index_.WriteEnded();
}

iceberg::TableUpdate* TableOutput::Finish() {
  for (; !open_.empty(); open_.pop_front()) Publish(std::move(open_.front().second));
  AwaitPublishing();
  index_.Flush();
  if (change_.empty()) return nullptr;
  return oversight_.dedupe == nullptr ? &change_ : oversight_.dedupe->Guard(&change_);
}

}  // namespace tarn::ingest
