#include "iceberg/deleted_rows.h"

#include <algorithm>

#include "base/error.h"
#include "iceberg/leaf_reader.h"
#include "iceberg/position_deletes.h"

namespace tarn::iceberg {

const DeletedRows::Contents& DeletedRows::Load(const DataFile& deletes) {
  std::unique_lock files_lock(mutex_);
  Contents& contents = files_[deletes.location];
  files_lock.unlock();
  const std::scoped_lock lock(contents.mutex);
  if (contents.loaded) return contents;

  if (deletes.content == FileContent::kEqualityDeletes) {
    if (deletes.equality_ids.empty())
      throw Error(ErrorCode::kCorrupt,
                  "the delete file '" + deletes.location + "' names no columns to compare");
    ReadLeaves(store_, table_, deletes, deletes.equality_ids,
               [&](std::span<const Literal> row) { contents.keys.insert(KeyOf(row)); });
  } else {
    ReadPositionDeletes(store_, table_, deletes, [&](const std::string& path, std::int64_t position) {
      contents.positions[path].push_back(position);
    });
  }
  contents.loaded = true;
  return contents;
}

std::vector<bool> DeletedRows::Of(const ScanTask& task) {
  std::vector<bool> deleted(static_cast<std::size_t>(task.file.record_count));
  std::map<std::vector<int>, std::vector<const Contents*>> by_columns;
  const auto mark = [&](const std::string& path, std::int64_t position) {
    if (position >= 0 && position < task.file.record_count && path == task.file.location)
      deleted[position] = true;
  };
  for (const auto& deletes : task.deletes) {
    if (OnlyFileNamedBy(deletes->file) != nullptr) {
      ReadPositionDeletes(store_, table_, deletes->file, mark);
      continue;
    }
    const Contents& contents = Load(deletes->file);
    if (!contents.keys.empty()) by_columns[deletes->file.equality_ids].push_back(&contents);
    const auto positions = contents.positions.find(task.file.location);
    if (positions == contents.positions.end()) continue;
    for (const std::int64_t position : positions->second) mark(task.file.location, position);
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
