#pragma once

#include <cstdint>
#include <vector>

#include "storage/arrow_streams.h"

namespace tarn::storage {

struct ByteRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// For each part of a file, such as a row group, the ranges that are likely to be read before any other
/// part's.
using ExpectedReads = std::vector<std::vector<ByteRange>>;

/// Fetches an expected range together with its neighbours, as far as one request of `longest` bytes holds
/// them, and keeps what it fetched until it fetches for another part. No read causes more than one request,
/// and any range may still be read. Not thread-safe.
RangeReader MergeReads(RangeReader read, ExpectedReads expected, std::int64_t longest);

}  // namespace tarn::storage
