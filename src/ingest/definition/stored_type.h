#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "iceberg/schema.h"
#include "ingest/definition/value_spec.h"

namespace tarn::ingest {

struct StoredType {
  ValueType value;
  iceberg::TypeId id;
  /// Of the type that stands for all those that are stored alike.
  std::string_view name;
};

/// Any other type is stored as the last.
inline constexpr auto kStoredTypes = std::to_array<StoredType>({
    {ValueType::kInt, iceberg::TypeId::kInt, "int"},
    {ValueType::kPort, iceberg::TypeId::kInt, "int"},
    {ValueType::kLong, iceberg::TypeId::kLong, "long"},
    {ValueType::kEpochMs, iceberg::TypeId::kLong, "long"},
    {ValueType::kDouble, iceberg::TypeId::kDouble, "double"},
    {ValueType::kBoolean, iceberg::TypeId::kBoolean, "boolean"},
    {ValueType::kTimestamp, iceberg::TypeId::kTimestampTz, "timestamp"},
    {ValueType::kString, iceberg::TypeId::kString, "string"},
});

inline const StoredType& StoredAs(ValueType type) {
  return *std::ranges::find(kStoredTypes.begin(), kStoredTypes.end() - 1, type, &StoredType::value);
}

/// The first type that is stored as `id`.
inline ValueType TakenBy(iceberg::TypeId id) {
  return std::ranges::find(kStoredTypes.begin(), kStoredTypes.end() - 1, id, &StoredType::id)->value;
}

}  // namespace tarn::ingest
