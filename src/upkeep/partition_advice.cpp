#include "upkeep/partition_advice.h"

#include <algorithm>
#include <set>

#include "base/time.h"
#include "upkeep/packing.h"

namespace tarn::upkeep {
namespace {

using iceberg::Literal;
using iceberg::TransformKind;
using iceberg::TypeId;
using Partitions = std::vector<std::vector<Literal>>;

constexpr std::int64_t kManyPartitions = 48;
/// Of the target file size: 2 MiB by default.
constexpr std::int64_t kTinyShare = 64;

/// kVoid to leave the field out; empty to keep it as it is.
std::optional<TransformKind> Coarser(const iceberg::TableMetadata& table,
                                     const iceberg::PartitionField& field) {
  const TransformKind kind = field.transform.kind;
  if (kind == TransformKind::kHour) return TransformKind::kDay;
  if (kind == TransformKind::kYear || table.properties.contains("tarn.source")) return std::nullopt;
  if (kind == TransformKind::kDay) return TransformKind::kMonth;
  if (kind == TransformKind::kMonth) return TransformKind::kYear;
  const iceberg::Field* source = table.schema().FindScalar(field.source_id);
  if (kind != TransformKind::kIdentity || source == nullptr) return TransformKind::kVoid;
  // A column cannot be partitioned by two units of time.
  const auto by_its_time = [&](const iceberg::PartitionField& other) {
    return other.source_id == field.source_id && other.transform.kind >= TransformKind::kYear &&
           other.transform.kind <= TransformKind::kHour;
  };
  if (std::ranges::any_of(table.spec().fields, by_its_time)) return TransformKind::kVoid;
  const TypeId type = source->type.id;
  if (type == TypeId::kDate) return TransformKind::kMonth;
  return type == TypeId::kTimestamp || type == TypeId::kTimestampTz ? TransformKind::kDay
                                                                    : TransformKind::kVoid;
}

Literal Coarsen(const Literal& value, TransformKind from, TransformKind to) {
  if (to == TransformKind::kVoid || iceberg::IsNull(value)) return {};
  if (to == TransformKind::kMonth) return iceberg::Transform{to}.Apply(value, {.id = TypeId::kDate});
  const std::int64_t number = std::get<std::int64_t>(value);
  if (to == TransformKind::kYear) return FloorDiv(number, 12);
  return FloorDiv(number, from == TransformKind::kHour ? 24 : kMicrosPerDay);
}

void Deduplicate(Partitions& partitions) {
  std::set<std::string> seen;
  std::erase_if(partitions,
                [&](const auto& partition) { return !seen.insert(iceberg::KeyOf(partition)).second; });
}

/// The field with the most values, of those that can be made coarser to any effect.
std::optional<std::size_t> FinestField(const iceberg::TableMetadata& table,
                                       const std::vector<iceberg::PartitionField>& fields,
                                       const Partitions& partitions) {
  std::optional<std::size_t> finest;
  std::size_t most = 1;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    std::set<std::string> values;
    for (const auto& partition : partitions) values.insert(iceberg::KeyOf({&partition[i], 1}));
    if (values.size() <= most || !Coarser(table, fields[i])) continue;
    most = values.size();
    finest = i;
  }
  return finest;
}

}  // namespace

std::optional<CoarserPartitioning> FindCoarserPartitioning(const iceberg::TableMetadata& table,
                                                           const std::vector<iceberg::ScanTask>& files) {
  CoarserPartitioning advice{.fields = table.spec().fields};
  Partitions partitions;
  for (const iceberg::ScanTask& task : files) {
    if (task.file.spec_id != table.default_spec_id) continue;
    partitions.push_back(task.file.partition);
    advice.bytes += task.file.size;
  }
  Deduplicate(partitions);
  advice.partitions_before = std::ssize(partitions);

  const std::int64_t tiny = TargetFileSize(table) / kTinyShare;
  while (std::ssize(partitions) >= kManyPartitions && advice.bytes / std::ssize(partitions) < tiny) {
    const std::optional<std::size_t> finest = FinestField(table, advice.fields, partitions);
    if (!finest) break;
    iceberg::PartitionField& field = advice.fields[*finest];
    const TransformKind to = *Coarser(table, field);
    for (auto& partition : partitions)
      partition[*finest] = Coarsen(partition[*finest], field.transform.kind, to);
    field.transform = {to};
    Deduplicate(partitions);
  }
  advice.partitions_after = std::ssize(partitions);
  if (advice.partitions_after == advice.partitions_before) return std::nullopt;
  std::erase_if(advice.fields,
                [](const auto& field) { return field.transform.kind == TransformKind::kVoid; });
  return advice;
}

}  // namespace tarn::upkeep
