#include "upkeep/packing.h"

#include <algorithm>
#include <functional>
#include <iterator>

#include "base/limits.h"
#include "upkeep/compaction.h"

namespace tarn::upkeep {
namespace {

using iceberg::ScanTask;
using iceberg::TransformKind;
using iceberg::TypeId;

/// How long after a partition's time is over its events usually keep arriving.
constexpr Micros kDeliveryDelay = kMicrosPerHour;

/// Empty if the table is not partitioned by time, so that any partition may grow at any moment.
std::optional<bool> TimeIsOver(const iceberg::TableMetadata& table, const iceberg::DataFile& file,
                               Micros now) {
  std::optional<bool> over;
  for (std::size_t i = 0; i < table.spec().fields.size(); ++i) {
    const iceberg::PartitionField& field = table.spec().fields[i];
    const iceberg::Field* source = table.schema().FindScalar(field.source_id);
    const TransformKind kind = field.transform.kind;
    if (source == nullptr || kind == TransformKind::kBucket || kind == TransformKind::kVoid) continue;
    const TypeId type = source->type.id;
    if (type != TypeId::kDate && type != TypeId::kTimestamp && type != TypeId::kTimestampTz) continue;
    if (iceberg::IsNull(file.partition[i])) continue;
    const Micros settled = now - kDeliveryDelay;
    const std::int64_t value = type == TypeId::kDate ? FloorDiv(settled, kMicrosPerDay) : settled;
    over = over.value_or(false) || file.partition[i] < field.transform.Apply(value, source->type);
  }
  return over;
}

void HoldBack(std::vector<ScanTask>& files, std::int64_t least_size, std::unordered_set<std::string>& held) {
  std::ranges::stable_sort(files, std::greater(),
                           [](const ScanTask& task) { return task.file.record_count; });
  std::int64_t smaller = 0;
  for (const ScanTask& task : files) smaller += task.file.record_count;
  for (const ScanTask& task : files) {
    smaller -= task.file.record_count;
    if (task.file.record_count <= smaller || task.file.size < least_size || !task.deletes.empty()) return;
    held.insert(task.file.location);
  }
}

}  // namespace

std::int64_t TargetFileSize(const iceberg::TableMetadata& table) {
  return table.NumberProperty("write.target-file-size-bytes", 128 * kMiB);
}

std::vector<ScanTask> CurrentFiles(storage::ObjectStore& store, const iceberg::TableMetadata& table) {
  const iceberg::Snapshot* snapshot = table.current_snapshot();
  return snapshot == nullptr ? std::vector<ScanTask>() : PlanScan(store, table, *snapshot, {}).tasks;
}

DuePacking FindDuePacking(const iceberg::TableMetadata& table, std::vector<ScanTask> tasks, Micros now) {
  DuePacking due;
  std::vector<ScanTask> eligible;
  for (std::vector<ScanTask>& group : PlanBinPacking(table, std::move(tasks))) {
    const iceberg::DataFile& any = group.front().file;
    if (any.spec_id == table.default_spec_id) {
      // Where nothing says that a partition is full, small files must not wait for ever.
      const std::optional<bool> over = TimeIsOver(table, any, now);
      if (over != true) HoldBack(group, over ? 0 : TargetFileSize(table) / 16, due.held_back);
    }
    std::erase_if(group, [&](const ScanTask& task) { return due.held_back.contains(task.file.location); });
    std::ranges::move(group, std::back_inserter(eligible));
  }
  due.groups = PlanBinPacking(table, std::move(eligible));
  return due;
}

}  // namespace tarn::upkeep
