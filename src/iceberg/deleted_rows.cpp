#include "iceberg/deleted_rows.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "iceberg/leaf_reader.h"

namespace tarn::iceberg {

const DeletedRows::Contents& DeletedRows::Load(const DataFile& deletes) {
  std::unique_lock files_lock(mutex_);
  Contents& contents = files_[deletes.location];
  files_lock.unlock();
  const std::scoped_lock lock(contents.mutex);
  if (contents.loaded) return contents;

  const auto refuse = [&](const char* lack) {
    throw Error(ErrorCode::kCorrupt, "the delete file '" + deletes.location + "' " + lack);
  };
  if (deletes.content == FileContent::kEqualityDeletes) {
    if (deletes.equality_ids.empty()) refuse("names no columns to compare");
    ReadLeaves(store_, table_, deletes, deletes.equality_ids,
               [&](std::span<const Literal> row) { contents.keys.insert(KeyOf(row)); });
  } else {
    ReadLeaves(store_, table_, deletes, std::array{kDeletedPathId, kDeletedPositionId},
               [&](std::span<const Literal> row) {
                 const auto* path = std::get_if<std::string>(row.data());
                 const auto* position = std::get_if<std::int64_t>(&row[1]);
                 path != nullptr&& position != nullptr ? contents.positions[*path].push_back(*position)
                                                       : refuse("has a row without a path or position");
               });
  }
  contents.loaded = true;
  return contents;
}

std::vector<bool> DeletedRows::Of(const ScanTask& task) {
  std::vector<bool> deleted(static_cast<std::size_t>(task.file.record_count));
  std::map<std::vector<int>, std::vector<const Contents*>> by_columns;
  for (const auto& deletes : task.deletes) {
    const Contents& contents = Load(deletes->file);
    if (!contents.keys.empty()) by_columns[deletes->file.equality_ids].push_back(&contents);
    const auto positions = contents.positions.find(task.file.location);
    if (positions == contents.positions.end()) continue;
    for (const std::int64_t position : positions->second) {
      if (position >= 0 && position < task.file.record_count) deleted[position] = true;
    }
  }
  for (const auto& [field_ids, sets] : by_columns) {
    std::size_t position = 0;
    ReadLeaves(store_, table_, task.file, field_ids, [&](std::span<const Literal> row) {
      if (position == deleted.size()) {
        throw Error(ErrorCode::kCorrupt, "'" + task.file.location + "' has more rows than its table says");
      }
      const std::string key = KeyOf(row);
      if (std::ranges::any_of(sets, [&](const Contents* set) { return set->keys.contains(key); }))
        deleted[position] = true;
      ++position;
    });
  }
  return deleted;
}

}  // namespace tarn::iceberg
