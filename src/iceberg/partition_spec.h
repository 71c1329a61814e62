#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "iceberg/literal.h"
#include "iceberg/schema.h"

namespace tarn::iceberg {

enum class TransformKind : std::uint8_t { kIdentity, kBucket, kTruncate, kYear, kMonth, kDay, kHour, kVoid };

struct Transform {
  TransformKind kind = TransformKind::kIdentity;
  int width = 0;  ///< Of bucket and truncate.
  /// Set, with kVoid, for a transform that we do not know. It prunes nothing, and we cannot write under it.
  std::string unknown_name;

  static Transform Parse(std::string_view name);

  bool Accepts(const Type& source) const;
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
