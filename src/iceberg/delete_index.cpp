#include "iceberg/delete_index.h"

#include <algorithm>

namespace tarn::iceberg {
namespace {

bool IsUnpartitioned(const PartitionSpec& spec) {
  return std::ranges::all_of(spec.fields, [](const PartitionField& field) {
    return field.transform.kind == TransformKind::kVoid && field.transform.unknown_name.empty();
  });
}

bool Applies(const DeleteFile& deletes, const DataFile& file, std::int64_t sequence_number) {
  // A commit's equality deletes spare its own rows, which is how a row is replaced.
  if (deletes.file.content == FileContent::kEqualityDeletes) return sequence_number < deletes.sequence_number;
  const auto excludes = [&](const ColumnMetrics& paths) {
    return paths.field_id == kDeletedPathId && ((paths.lower_bound && file.location < *paths.lower_bound) ||
                                                (paths.upper_bound && file.location > *paths.upper_bound));
  };
  return sequence_number <= deletes.sequence_number && std::ranges::none_of(deletes.file.metrics, excludes);
}

}  // namespace

const std::string* OnlyFileNamedBy(const DataFile& deletes) {
  const auto paths = std::ranges::find(deletes.metrics, kDeletedPathId, &ColumnMetrics::field_id);
  if (deletes.content != FileContent::kPositionDeletes || paths == deletes.metrics.end()) return nullptr;
  const std::optional<std::string>& lowest = paths->lower_bound;
  return lowest && lowest == paths->upper_bound ? &*lowest : nullptr;
}

void DeleteIndex::Add(DataFile file, std::int64_t sequence_number) {
  const bool by_position = file.content == FileContent::kPositionDeletes;
  DeleteFiles* list = &global_;
  if (const std::string* named = OnlyFileNamedBy(file)) {
    list = &by_path_[*named];
  } else if (by_position || !IsUnpartitioned(table_.SpecById(file.spec_id))) {
    list = &by_partition_[{file.spec_id, KeyOf(file.partition)}];
  }
  list->push_back(std::make_shared<DeleteFile>(std::move(file), sequence_number));
}

DeleteFiles DeleteIndex::For(const DataFile& file, std::int64_t sequence_number) const {
  DeleteFiles found;
  const auto take = [&](const DeleteFiles& candidates) {
    for (const auto& deletes : candidates) {
      if (Applies(*deletes, file, sequence_number)) found.push_back(deletes);
    }
  };
  take(global_);
  if (const auto named = by_path_.find(file.location); named != by_path_.end()) take(named->second);
  if (by_partition_.empty()) return found;
  if (const auto own = by_partition_.find({file.spec_id, KeyOf(file.partition)}); own != by_partition_.end())
    take(own->second);
  return found;
}

}  // namespace tarn::iceberg
