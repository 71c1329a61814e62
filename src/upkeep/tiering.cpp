#include "upkeep/tiering.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/text.h"
#include "iceberg/scan.h"
#include "storage/storage_class.h"

namespace tarn::upkeep {
namespace {

constexpr std::string_view kAfterDays = "tarn.cold.after-days";
constexpr std::string_view kStorageClass = "tarn.cold.storage-class";
constexpr std::int64_t kMostDays = 100'000;

struct Policy {
  std::int64_t after_days = 0;
  std::string storage_class;
};

std::int64_t ReadDays(const std::string& text) {
  std::int64_t days = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), days);
  if (error != std::errc() || end != text.data() + text.size() || days < 0 || days > kMostDays)
    throw Error(ErrorCode::kUsage,
                fmt::format("{} must be a whole number from 0 to {}", kAfterDays, kMostDays));
  return days;
}

std::optional<Policy> ReadPolicy(const iceberg::Properties& properties) {
  std::optional<std::int64_t> days;
  std::string storage_class;
  for (const auto& [key, value] : properties) {
    if (key == kAfterDays) {
      days = ReadDays(value);
    } else if (key == kStorageClass) {
      storage_class = storage::ReadStorageClass(key, value);
    } else if (ToLower(key).starts_with("tarn.cold.")) {
      throw Error(ErrorCode::kUsage, fmt::format("a table has no property {:?}", key),
                  Hint{fmt::format("cold storage is set by {} and {}", kAfterDays, kStorageClass)});
    }
  }
  if (!days && storage_class.empty()) return std::nullopt;
  if (!days || storage_class.empty())
    throw Error(ErrorCode::kUsage, fmt::format("{} and {} must be set together", kAfterDays, kStorageClass));
  if (!storage::IsColder(storage_class, "STANDARD")) {
    throw Error(ErrorCode::kUsage, fmt::format("{} must be colder than STANDARD", kStorageClass),
                Hint{"such as STANDARD_IA or GLACIER_IR"});
  }
  return Policy{*days, storage_class};
}

/// The partition value that holds `time`, if the field partitions by time.
std::optional<std::int64_t> ValueAt(const iceberg::PartitionField& field, const iceberg::Schema& schema,
                                    Micros time) {
  using enum iceberg::TransformKind;
  const iceberg::Field* source = schema.FindById(field.source_id);
  if (source == nullptr) return std::nullopt;
  const iceberg::TypeId type = source->type.id;
  const iceberg::TransformKind kind = field.transform.kind;
  const bool date = type == iceberg::TypeId::kDate;
  if (!date && type != iceberg::TypeId::kTimestamp && type != iceberg::TypeId::kTimestampTz)
    return std::nullopt;
  if (kind == kBucket || kind == kTruncate || kind == kVoid) return std::nullopt;
  return std::get<std::int64_t>(
      field.transform.Apply(date ? FloorDiv(time, kMicrosPerDay) : time, source->type));
}

/// Tells which partitions ended before a time. With several time fields, each must have.
class Cutoff {
 public:
  Cutoff(const iceberg::TableMetadata& table, Micros time) {
    for (const iceberg::PartitionSpec& spec : table.specs) {
      for (std::size_t i = 0; i < spec.fields.size(); ++i) {
        if (const auto value = ValueAt(spec.fields[i], table.schema(), time))
          limits_[spec.id][spec.fields[i].source_id].emplace_back(i, *value);
      }
    }
  }

  bool Knows(int spec_id) const { return limits_.contains(spec_id); }

  bool Passed(const iceberg::DataFile& file) const {
    const auto ended = [&](const Limit& limit) {
      return iceberg::Compare(file.partition.at(limit.first), limit.second) < 0;
    };
    // Of year(ts) and day(ts), the finer one decides.
    return Knows(file.spec_id) && std::ranges::all_of(limits_.at(file.spec_id), [&](const auto& column) {
             return std::ranges::any_of(column.second, ended);
           });
  }

 private:
  using Limit = std::pair<std::size_t, std::int64_t>;        ///< A partition field's position, and its value.
  std::map<int, std::map<int, std::vector<Limit>>> limits_;  ///< By spec, then by source column.
};

/// The live data files of old partitions that lie in `folder`.
std::set<std::string> OldFiles(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                               const Cutoff& cutoff, const std::string& folder, TieringReport& report) {
  std::set<std::string> files;
  if (table.current_snapshot() == nullptr) return files;
  std::int64_t outside = 0;
  for (iceberg::ScanTask& task : iceberg::PlanScan(store, table, *table.current_snapshot(), {}).tasks) {
    if (!cutoff.Passed(task.file)) continue;
    if (task.file.location.starts_with(folder)) {
      files.insert(std::move(task.file.location));
    } else {
      ++outside;
    }
  }
  if (outside > 0)
    report.note =
        fmt::format("old files outside the table's location stay as they are: {}", FormatCount(outside));
  return files;
}

std::string CommonFolder(const std::set<std::string>& files) {
  const std::string& first = *files.begin();
  const std::string shared(first.begin(), std::ranges::mismatch(first, *files.rbegin()).in1);
  return shared.substr(0, shared.rfind('/') + 1);
}

TieringReport Tier(const catalog::Warehouse& warehouse, const catalog::TableName& name, Micros now,
                   const CancelToken* cancel, bool dry_run) {
  const std::optional<catalog::TableRecord> record = warehouse.catalog().FindTable(name);
  const std::optional<iceberg::TableVersion> version =
      record && !record->foreign ? warehouse.Load(name) : std::nullopt;
  const std::optional<Policy> policy = version ? ReadPolicy(version->metadata.properties) : std::nullopt;
  if (!policy) return {};
  const iceberg::TableMetadata& table = version->metadata;
  TieringReport report{.storage_class = policy->storage_class};
  if (!storage::IsRemote(table.location)) {
    report.note = "the table is on the local disk, which has no storage classes";
    return report;
  }
  const Cutoff cutoff(table, now - (policy->after_days * kMicrosPerDay));
  if (!cutoff.Knows(table.default_spec_id))
    report.note = "the table is not partitioned by a date or a timestamp, so its new files never grow old";

  storage::ObjectStore& store = warehouse.store();
  const std::string folder = table.location.ends_with('/') ? table.location : table.location + "/";
  const std::set<std::string> old = OldFiles(store, table, cutoff, folder, report);
  if (old.empty()) return report;
  // A listing gives the classes of a thousand objects in one request.
  store.Walk(CommonFolder(old), [&](const storage::ObjectInfo& object) {
    if (cancel != nullptr) cancel->ThrowIfCancelled();
    const bool due = old.contains(object.location) &&
                     storage::IsColder(policy->storage_class, object.storage_class) &&
                     storage::SuitsClass(policy->storage_class, object.location, object.size);
    if (due && (dry_run || store.ChangeClass(object.location, policy->storage_class))) {
      ++report.files_moved;
      report.bytes_moved += object.size;
    }
  });
  return report;
}

}  // namespace

void CheckColdStorageProperties(const iceberg::Properties& properties) { ReadPolicy(properties); }

TieringReport MoveToColdStorage(const catalog::Warehouse& warehouse, const catalog::TableName& table,
                                Micros now, const CancelToken* cancel) {
  return Tier(warehouse, table, now, cancel, false);
}

TieringReport PlanColdStorage(const catalog::Warehouse& warehouse, const catalog::TableName& table,
                              Micros now, const CancelToken* cancel) {
  return Tier(warehouse, table, now, cancel, true);
}

}  // namespace tarn::upkeep
