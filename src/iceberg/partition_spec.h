#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "iceberg/literal.h"
#include "iceberg/schema.h"

namespace tarn::iceberg {

enum class TransformKind : std::uint8_t { kIdentity, kBucket, kTruncate, kYear, kMonth, kDay, kHour, kVoid };

struct Transform {
  TransformKind kind = TransformKind::kIdentity;
  int width = 0;  ///< Of bucket and truncate.

  Literal Apply(const Literal& value, const Type& source) const;
  Type ResultType(const Type& source) const;
  /// As the spec spells it, such as "hour" or "bucket[16]".
  std::string Name() const;
};

struct PartitionField {
  int source_id = 0;
  int field_id = 1000;
  std::string name;
  Transform transform;
};

struct PartitionSpec {
  int id = 0;
  std::vector<PartitionField> fields;

  /// The folder of a partition, such as "ts_hour=2026-01-01-00".
  std::string PathOf(const std::vector<Literal>& partition, const Schema& schema) const;
};

}  // namespace tarn::iceberg
