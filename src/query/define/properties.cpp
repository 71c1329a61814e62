#include "query/define/properties.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "catalog/locations.h"
#include "catalog/ocsf.h"
#include "iceberg/name_mapping.h"
#include "index/fields.h"
#include "query/commands/clauses.h"
#include "upkeep/policy.h"
#include "upkeep/tiering.h"

namespace tarn::query {
namespace {

/// Gives the value as it is stored, or throws what completes "it must be ...".
using Check = std::string (*)(const std::string& value);

[[noreturn]] void Expected(const std::string& what) { throw Error(ErrorCode::kInvalidSql, what); }

constexpr std::int64_t kMaxInt = std::numeric_limits<std::int32_t>::max();
/// Leaves room to turn milliseconds into microseconds.
constexpr std::int64_t kMaxLong = 1'000'000'000'000'000;

std::optional<std::int64_t> ToNumber(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

template <std::int64_t kLeast, std::int64_t kMost = kMaxInt>
std::string Number(const std::string& value) {
  const std::optional<std::int64_t> number = ToNumber(value);
  if (!number || *number < kLeast || *number > kMost)
    Expected(fmt::format("a whole number from {} to {}", kLeast, kMost));
  return std::to_string(*number);
}

std::string Size(const std::string& value) {
  const std::optional<std::size_t> size = ParseSize(value);
  if (!size || *size == 0 || *size > kMaxLong) Expected("a size above zero, such as 134217728 or 128MB");
  return std::to_string(*size);
}

std::string OneOf(const std::string& value, std::initializer_list<std::string_view> choices) {
  std::string lower = ToLower(value);
  if (std::ranges::find(choices, lower) == choices.end())
    Expected(fmt::format("one of {}", fmt::join(choices, ", ")));
  return lower;
}

std::string Boolean(const std::string& value) { return OneOf(value, {"true", "false"}); }
std::string Mode(const std::string& value) { return OneOf(value, {"merge-on-read", "copy-on-write"}); }
std::string Isolation(const std::string& value) { return OneOf(value, {"serializable", "snapshot"}); }
std::string Text(const std::string& value) { return value; }

std::string Codec(const std::string& value) {
  const std::string codec = OneOf(value, {"zstd", "snappy", "gzip", "uncompressed", "none"});
  return codec == "none" ? "uncompressed" : codec;
}

std::string NameMapping(const std::string& value) {
  try {
    iceberg::NameMappingOf({.properties = {{"schema.name-mapping.default", value}}});
  } catch (const Error&) {
    Expected("a name mapping in Iceberg's JSON form");
  }
  return value;
}

struct Rule {
  std::string_view key;
  Check check;
};

/// Every property that Tarn reads and that users may set. CheckProperties() sees to what depends on others.
constexpr auto kRules = std::to_array<Rule>({
    {"comment", Text},
    {"commit.manifest-merge.enabled", Boolean},
    {"commit.manifest.min-count-to-merge", Number<1>},
    {"commit.manifest.target-size-bytes", Size},
    {"commit.retry.max-wait-ms", Number<0>},
    {"commit.retry.min-wait-ms", Number<0>},
    {"commit.retry.num-retries", Number<0>},
    {"gc.enabled", Boolean},
    {"history.expire.max-ref-age-ms", Number<1, kMaxLong>},
    {"history.expire.max-snapshot-age-ms", Number<0, kMaxLong>},
    {"history.expire.min-snapshots-to-keep", Number<1>},
    {"optimize_rewrite_data_file_threshold", Number<1>},
    {"optimize_rewrite_delete_file_threshold", Number<1>},
    {"schema.name-mapping.default", NameMapping},
    {"tarn.cold.after-days", Text},
    {"tarn.cold.storage-class", Text},
    {index::kEnabledProperty, Boolean},
    {index::kExcludeProperty, Text},
    {index::kFieldsProperty, Text},
    {index::kWordsProperty, Text},
    {"tarn.retention.column", Text},
    {"tarn.retention.days", Number<1>},
    {"tarn.snapshots.max", Number<1>},
    {"tarn.vacuum.orphan-age-seconds", Number<0>},
    {"write.data.path", NormalLocation},
    {"write.delete.isolation-level", Isolation},
    {"write.delete.mode", Mode},
    {"write.merge.isolation-level", Isolation},
    {"write.merge.mode", Mode},
    {"write.metadata.delete-after-commit.enabled", Boolean},
    {"write.metadata.path", NormalLocation},
    {"write.metadata.previous-versions-max", Number<1>},
    {"write.parquet.compression-codec", Codec},
    {"write.parquet.compression-level", Number<1, 22>},
    {"write.target-file-size-bytes", Size},
    {"write.update.isolation-level", Isolation},
    {"write.update.mode", Mode},
});

struct Alias {
  std::string_view name;
  std::string_view key;
  /// The stored number is this many times the written one.
  std::int64_t factor = 1;
};

/// The first alias of a key is Athena's.
constexpr auto kAliases = std::to_array<Alias>({
    {"write_compression", "write.parquet.compression-codec"},
    {"parquet_compression", "write.parquet.compression-codec"},
    {"parquet.compression", "write.parquet.compression-codec"},
    {"compression_codec", "write.parquet.compression-codec"},
    {"compression", "write.parquet.compression-codec"},
    {"compression_level", "write.parquet.compression-level"},
    {"write_target_data_file_size_bytes", "write.target-file-size-bytes"},
    {"vacuum_min_snapshots_to_keep", "history.expire.min-snapshots-to-keep"},
    {"vacuum_max_snapshot_age_seconds", "history.expire.max-snapshot-age-ms", 1000},
    {"vacuum_max_metadata_files_to_keep", "write.metadata.previous-versions-max"},
});

template <typename Rows, typename Member>
const auto* Find(const Rows& rows, std::string_view text, Member member) {
  const auto* found = std::ranges::find(rows, text, member);
  return found == rows.end() ? nullptr : found;
}

bool IsTarnsOwn(std::string_view key) {
  return key.starts_with("tarn.view.") || key == "tarn.source" || key == "tarn.lineage" ||
         key == catalog::kClassesProperty || key == index::kDefinedProperty;
}

/// True for a property that says what every table is anyway.
bool StatesTheFormat(const std::string& key, const std::string& value) {
  const auto require = [&](std::string_view only, const char* hint) {
    if (EqualsIgnoreCase(value, only)) return true;
    throw Error(
        ErrorCode::kUnsupported,
        fmt::format("{} = {:?} is not supported: a table is Iceberg version 2 in Parquet", key, value),
        Hint{hint});
  };
  if (key == "table_type") return require("iceberg", "CREATE EXTERNAL TABLE reads files where they lie");
  if (key == "format" || key == "write.format.default" || key == "write.delete.format.default")
    return require("parquet", "UNLOAD (SELECT ...) TO 'location' WITH (format = ...) writes other formats");
  if (key == "format-version" || key == "format_version") return require("2", "");
  return false;
}

std::string StoredValue(const std::string& written, const std::string& key, const std::string& value) {
  const Rule* rule = Find(kRules, key, &Rule::key);
  if (rule == nullptr) {
    if (!key.starts_with("tarn.") && !key.starts_with("vacuum_") && !key.starts_with("optimize_"))
      return value;
    if (key == "tarn.encryption" || key == "tarn.kms-key-id" || key == "tarn.storage-class") {
      throw Error(ErrorCode::kInvalidSql, key + " is a property of a database, not of a table",
                  Hint{"set it with ALTER DATABASE ... SET DBPROPERTIES"});
    }
    throw Error(ErrorCode::kInvalidSql, fmt::format("there is no table property {:?}", written),
                Hint{"docs/tables.md lists them"});
  }
  try {
    const Alias* alias = Find(kAliases, ToLower(written), &Alias::name);
    if (alias == nullptr || alias->factor == 1) return rule->check(value);
    return rule->check(std::to_string(std::stoll(Number<0, kMaxLong / 1000>(value)) * alias->factor));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidSql) throw;
    throw Error(error.code(), fmt::format("the property {} cannot be {:.60?}: it must be {}", written, value,
                                          error.what()));
  }
}

}  // namespace

std::string StoredKey(const std::string& written) {
  const std::string lower = ToLower(written);
  if (IsTarnsOwn(lower))
    throw Error(ErrorCode::kPermissionDenied, fmt::format("Tarn keeps the property {} itself", lower));
  if (const Alias* alias = Find(kAliases, lower, &Alias::name)) return std::string(alias->key);
  return lower.starts_with("tarn.") || Find(kRules, lower, &Rule::key) != nullptr ? lower : written;
}

iceberg::Properties StoredProperties(const iceberg::Properties& written) {
  iceberg::Properties stored;
  for (const auto& [name, value] : written) {
    if (StatesTheFormat(ToLower(name), value)) continue;
    const std::string key = StoredKey(name);
    if (!stored.emplace(key, StoredValue(name, key, value)).second)
      throw Error(ErrorCode::kInvalidSql,
                  fmt::format("the property {} is given twice, under two names", key));
  }
  return stored;
}

iceberg::Properties WrittenProperties(const iceberg::Properties& stored) {
  iceberg::Properties written;
  for (const auto& [key, value] : stored) {
    if (IsTarnsOwn(key)) continue;
    const Alias* alias = Find(kAliases, key, &Alias::key);
    const std::optional<std::int64_t> number = ToNumber(value);
    if (alias != nullptr && alias->factor == 1) {
      written.emplace(alias->name, value);
    } else if (alias != nullptr && number && *number % alias->factor == 0) {
      written.emplace(alias->name, std::to_string(*number / alias->factor));
    } else {
      written.emplace(key, value);
    }
  }
  return written;
}

void EraseProperty(iceberg::Properties& stored, const std::string& key) {
  stored.erase(key);
  for (const Alias& alias : kAliases) {
    if (alias.key == key) stored.erase(std::string(alias.name));
  }
}

void CheckProperties(const catalog::Warehouse& warehouse, const iceberg::TableMetadata& table,
                     const iceberg::TableMetadata* before) {
  for (const char* key : {"write.data.path", "write.metadata.path"}) {
    const auto path = table.properties.find(key);
    if (path == table.properties.end() ||
        catalog::Holds(warehouse.Locate(table.location), warehouse.Locate(path->second)))
      continue;
    throw Error(ErrorCode::kInvalidSql,
                fmt::format("the property {} leads outside the table's location, '{}'", key, table.location));
  }
  upkeep::CheckUpkeepProperties(table, before);
  upkeep::CheckColdStorageProperties(table.properties);
  index::CheckIndexProperties(table, before);
}

bool IsKnownProperty(const std::string& key) {
  return Find(kRules, key, &Rule::key) != nullptr || Find(kAliases, key, &Alias::name) != nullptr ||
         key == "format" || key == "table_type" || key == "format_version";
}

std::vector<std::string> ReadPropertyKeys(Cursor& sql) {
  std::vector<std::string> keys;
  sql.Expect("(");
  do keys.push_back(sql.AtString() ? sql.String() : sql.SqlUntil({","}));
  while (sql.Take(","));
  sql.Expect(")");
  return keys;
}

}  // namespace tarn::query
