#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "index/segment.h"

// Segments are merged with others of about their size, so their count grows with the logarithm of the whole.
namespace tarn::index {

struct MergePolicy {
  /// How many segments of one level are worth a merge.
  std::size_t fan_in = 0;
  /// The most that one merge reads.
  std::int64_t most_bytes = 0;
};

/// The segments of the lowest level that is due. None if there is none.
std::vector<storage::ObjectInfo> PlanMerge(std::vector<storage::ObjectInfo> objects,
                                           const MergePolicy& policy);

struct Merged {
  std::int64_t objects = 0;
  std::int64_t damaged_removed = 0;
};

/// Merges until no level is due, or another process is found at it. Removes damaged segments that it meets.
Merged MergeLevels(const Folder& folder, const MergePolicy& policy);

using FileFilter = std::function<bool(const Directory::File&)>;

/// Writes one segment with the files that `keep` passes, each once, and their `fields`, and then removes
/// `inputs`. Returns its size, which is 0 if nothing was left to write.
///
/// Changes nothing, and throws kNotFound, if an input goes meanwhile: an erasure may have removed it.
std::int64_t Replace(const Folder& folder, const std::vector<storage::ObjectInfo>& inputs,
                     const FileFilter& keep, const std::vector<IndexedField>* fields = nullptr);

}  // namespace tarn::index
