#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "ingest/pipeline/segment.h"

namespace tarn::ingest {

/// Gathers records by partition, and decides when to write or spill which. It does no I/O itself, and is
/// not thread-safe.
///
/// Logs that come roughly in time order fill a few partitions, which are written straight from memory.
/// Scattered ones are spilled and written a whole partition at a time, so each partition gets few files.
class Shuffle {
 public:
  struct Extent {
    std::int64_t offset;
    std::size_t size;
  };

  /// Records of one partition.
  struct Load {
    std::int64_t partition = 0;
    std::vector<Segment> segments;
    std::vector<Extent> extents;
    bool last = false;  ///< No more will come for the partition.
  };

  Shuffle(std::size_t memory, std::size_t row_group_size)
      : memory_(memory), row_group_size_(row_group_size) {}

  void Add(std::int64_t partition, Segment segment);

  /// The next row group to write, if one is due. With `draining`, no more records will come.
  std::optional<Load> TakeRowGroup(bool draining);
  void RowGroupWritten(std::int64_t partition);

  /// If memory is short and no row group is due: segments to move to disk.
  std::vector<Load> TakeSpill();
  void Spilled(std::int64_t partition, Extent extent);

  /// Those with records that wait, or that are being written.
  std::set<std::int64_t> Unfinished() const;
  bool empty() const { return partitions_.empty(); }

 private:
  struct Partition {
    std::vector<Segment> segments;
    std::vector<Extent> extents;
    std::size_t in_memory = 0;
    std::size_t spilled = 0;
    std::list<std::int64_t>::iterator age;  ///< Valid while it has segments.
  };

  bool ShortOfMemory() const { return in_memory_ > memory_; }
  bool WorthWriting(const Partition& partition) const { return partition.in_memory >= row_group_size_ / 8; }
  std::optional<std::int64_t> ChooseRowGroup(bool draining) const;
  Load Take(std::int64_t key, std::size_t most, bool with_extents);
  void Review(std::int64_t key);

  std::size_t memory_;
  std::size_t row_group_size_;
  std::size_t in_memory_ = 0;
  std::map<std::int64_t, Partition> partitions_;
  std::list<std::int64_t> oldest_first_;
  std::set<std::int64_t> full_;
  std::multiset<std::int64_t> being_written_;
};

}  // namespace tarn::ingest
