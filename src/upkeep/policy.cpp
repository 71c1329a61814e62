#include "upkeep/policy.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "catalog/materialized_view.h"

namespace tarn::upkeep {
namespace {

using iceberg::TableMetadata;
using iceberg::TransformKind;
using iceberg::TypeId;

constexpr std::string_view kRetentionDays = "tarn.retention.days";
constexpr std::string_view kRetentionColumn = "tarn.retention.column";
constexpr std::string_view kOrphanAge = "tarn.vacuum.orphan-age-seconds";

constexpr std::int64_t kForEver = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t kDayMs = 86'400'000;

std::int64_t AtLeast(std::int64_t least, const TableMetadata& table, std::string_view key,
                     std::int64_t fallback) {
  const std::int64_t value = table.NumberProperty(key, fallback);
  if (value < least) {
    throw Error(ErrorCode::kInvalidConfig,
                fmt::format("the table property '{}' is {}, but must be at least {}", key, value, least));
  }
  return value;
}

std::int64_t SecondsAsMillis(const TableMetadata& table, std::string_view key, std::int64_t fallback_ms) {
  if (!table.properties.contains(key)) return fallback_ms;
  return std::min(AtLeast(0, table, key, 0), kForEver / 1000) * 1000;
}

bool IsTime(const iceberg::Field* field) {
  return field != nullptr && (field->type.id == TypeId::kDate || field->type.id == TypeId::kTimestamp ||
                              field->type.id == TypeId::kTimestampTz);
}

/// Only through structs, and whatever the letter case, as in SQL.
const iceberg::Field* FindColumn(const std::vector<iceberg::Field>& fields, std::string_view path) {
  for (const iceberg::Field& field : fields) {
    if (EqualsIgnoreCase(field.name, path)) return &field;
    if (field.type.id != TypeId::kStruct || !ToLower(path).starts_with(ToLower(field.name) + ".")) continue;
    if (const auto* inner = FindColumn(field.type.fields, path.substr(field.name.size() + 1))) return inner;
  }
  return nullptr;
}

int NamedTimeColumn(const TableMetadata& table) {
  const std::string name = table.Property(kRetentionColumn, "");
  const iceberg::Field* field = FindColumn(table.schema().fields, name);
  if (!IsTime(field)) {
    throw Error(ErrorCode::kInvalidConfig,
                fmt::format("the table property '{}' is '{}', but must name a date or timestamp column",
                            kRetentionColumn, name));
  }
  return field->id;
}

int PartitioningTimeColumn(const TableMetadata& table) {
  std::set<int> columns;
  for (const iceberg::PartitionField& field : table.spec().fields) {
    const TransformKind kind = field.transform.kind;
    if (kind == TransformKind::kBucket || kind == TransformKind::kVoid) continue;
    if (IsTime(table.schema().FindScalar(field.source_id))) columns.insert(field.source_id);
  }
  if (columns.size() != 1) {
    throw Error(ErrorCode::kInvalidConfig,
                fmt::format("the table property '{}' needs a time column, and the table is partitioned by {}",
                            kRetentionDays, columns.empty() ? "none" : "several"),
                Hint{fmt::format("name one with the table property '{}'", kRetentionColumn)});
  }
  return *columns.begin();
}

/// An adopted table may come with properties that do not suit it, and must be able to mend them.
std::optional<int> WorkingRetentionColumn(const TableMetadata& table) {
  try {
    const std::optional<RetentionPolicy> policy = RetentionPolicyOf(table);
    return policy ? std::optional(policy->field_id) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

// Athena's property wins over Iceberg's. Their defaults are the same.
VacuumPolicy::VacuumPolicy(const TableMetadata& table)
    : enabled(table.BoolProperty("gc.enabled", true)),
      snapshot_age_ms(SecondsAsMillis(table, "vacuum_max_snapshot_age_seconds",
                                      AtLeast(0, table, "history.expire.max-snapshot-age-ms", 5 * kDayMs))),
      min_snapshots(AtLeast(1, table, "vacuum_min_snapshots_to_keep",
                            AtLeast(1, table, "history.expire.min-snapshots-to-keep", 1))),
      ref_age_ms(AtLeast(0, table, "history.expire.max-ref-age-ms", kForEver)),
      metadata_files(AtLeast(
          1, table, "vacuum_max_metadata_files_to_keep",
          std::max<std::int64_t>(1, table.NumberProperty("write.metadata.previous-versions-max", 100)))),
      orphan_age_ms(SecondsAsMillis(table, kOrphanAge, std::max(snapshot_age_ms, kDayMs))) {}

std::optional<RetentionPolicy> RetentionPolicyOf(const TableMetadata& table) {
  const bool named = table.properties.contains(kRetentionColumn);
  const int named_column = named ? NamedTimeColumn(table) : 0;
  if (!table.properties.contains(kRetentionDays)) return std::nullopt;
  // An incremental refresh builds on the rows that the last one left.
  if (table.properties.contains(catalog::kViewSqlProperty)) {
    throw Error(ErrorCode::kInvalidConfig,
                fmt::format("a materialised view cannot have the table property '{}'", kRetentionDays),
                Hint{"limit the time in its query, or give its source a retention"});
  }
  return RetentionPolicy{.days = AtLeast(1, table, kRetentionDays, 0),
                         .field_id = named ? named_column : PartitioningTimeColumn(table)};
}

void CheckUpkeepProperties(const TableMetadata& table, const TableMetadata* before) {
  for (const auto& [key, value] : table.properties) {
    const bool ours = key.starts_with("tarn.retention.") || key.starts_with("tarn.vacuum.");
    if (ours && key != kRetentionDays && key != kRetentionColumn && key != kOrphanAge) {
      throw Error(ErrorCode::kInvalidConfig, fmt::format("there is no table property '{}'", key),
                  Hint{fmt::format("use '{}', '{}' or '{}'", kRetentionDays, kRetentionColumn, kOrphanAge)});
    }
  }
  static_cast<void>(VacuumPolicy(table));
  const std::optional<RetentionPolicy> retention = RetentionPolicyOf(table);
  if (!retention || before == nullptr || table.properties.contains(kRetentionColumn)) return;
  const std::optional<int> earlier = WorkingRetentionColumn(*before);
  if (earlier && *earlier != retention->field_id) {
    throw Error(ErrorCode::kInvalidConfig, "after this change, retention would go by another column",
                Hint{fmt::format("name its column with the table property '{}'", kRetentionColumn)});
  }
}

}  // namespace tarn::upkeep
