#include "ingest/pipeline/shuffle.h"

#include <algorithm>
#include <limits>

namespace tarn::ingest {
namespace {

/// With what the allocator and the bookkeeping take.
std::size_t Footprint(const Segment& segment) { return segment.size() + (2 * kPadding); }

}  // namespace

void Shuffle::Add(std::int64_t partition, Segment segment) {
  Partition& entry = partitions_[partition];
  if (entry.segments.empty()) entry.age = oldest_first_.insert(oldest_first_.end(), partition);
  entry.in_memory += Footprint(segment);
  in_memory_ += Footprint(segment);
  entry.segments.push_back(std::move(segment));
  if (entry.in_memory + entry.spilled >= row_group_size_) full_.insert(partition);
}

std::optional<std::int64_t> Shuffle::ChooseRowGroup(bool draining) const {
  for (const std::int64_t key : full_) {
    if (!being_written_.contains(key)) return key;
  }
  if (draining) {
    for (const auto& [key, partition] : partitions_) {
      if (!being_written_.contains(key)) return key;
    }
  }
  // A second writer on one partition makes a second file, which is better only than an idle core.
  if (draining && !partitions_.empty() && WorthWriting(partitions_.begin()->second))
    return partitions_.begin()->first;
  if (!ShortOfMemory()) return full_.empty() || !draining ? std::nullopt : std::optional(*full_.begin());
  if (!full_.empty()) return *full_.begin();
  const std::int64_t oldest = oldest_first_.front();
  return WorthWriting(partitions_.at(oldest)) ? std::optional(oldest) : std::nullopt;
}

std::optional<Shuffle::Load> Shuffle::TakeRowGroup(bool draining) {
  const std::optional<std::int64_t> key = ChooseRowGroup(draining);
  if (!key) return std::nullopt;
  being_written_.insert(*key);
  Load load = Take(*key, row_group_size_, true);
  load.last = draining && !partitions_.contains(*key);
  return load;
}

void Shuffle::RowGroupWritten(std::int64_t partition) {
  being_written_.erase(being_written_.find(partition));
}

std::set<std::int64_t> Shuffle::Unfinished() const {
  std::set<std::int64_t> keys(being_written_.begin(), being_written_.end());
  for (const auto& [key, partition] : partitions_) keys.insert(key);
  return keys;
}

std::vector<Shuffle::Load> Shuffle::TakeSpill() {
  std::vector<Load> loads;
  if (!ShortOfMemory()) return loads;
  const std::size_t goal = in_memory_ - (row_group_size_ / 32);
  do {
    loads.push_back(Take(oldest_first_.front(), std::numeric_limits<std::size_t>::max(), false));
  } while (in_memory_ > goal && !oldest_first_.empty() &&
           !WorthWriting(partitions_.at(oldest_first_.front())));
  return loads;
}

void Shuffle::Spilled(std::int64_t partition, Extent extent) {
  Partition& entry = partitions_[partition];
  entry.extents.push_back(extent);
  entry.spilled += extent.size;
  Review(partition);
}

Shuffle::Load Shuffle::Take(std::int64_t key, std::size_t most, bool with_extents) {
  Partition& partition = partitions_.at(key);
  Load load{key};
  std::size_t size = 0;
  auto extent = partition.extents.begin();
  for (; with_extents && extent != partition.extents.end() && size < most; ++extent) size += extent->size;
  load.extents.assign(partition.extents.begin(), extent);
  partition.extents.erase(partition.extents.begin(), extent);
  partition.spilled -= size;

  auto segment = partition.segments.begin();
  for (; segment != partition.segments.end() && size < most; ++segment) {
    size += Footprint(*segment);
    partition.in_memory -= Footprint(*segment);
    in_memory_ -= Footprint(*segment);
    load.segments.push_back(std::move(*segment));
  }
  partition.segments.erase(partition.segments.begin(), segment);
  if (partition.segments.empty() && !load.segments.empty()) oldest_first_.erase(partition.age);
  Review(key);
  return load;
}

void Shuffle::Review(std::int64_t key) {
  const Partition& partition = partitions_.at(key);
  const std::size_t size = partition.in_memory + partition.spilled;
  if (size >= row_group_size_) {
    full_.insert(key);
  } else {
    full_.erase(key);
  }
  if (size == 0) partitions_.erase(key);
}

}  // namespace tarn::ingest
