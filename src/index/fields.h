#pragma once

#include <cstdint>
#include <vector>

#include "iceberg/columns.h"
#include "iceberg/table_metadata.h"

namespace tarn::index {

enum class FieldKind : std::uint8_t { kAddress, kDomain, kHash, kUser, kId, kWords };

/// A text leaf that holds indicators, or free text.
struct IndicatorField {
  int field_id = 0;
  /// Through structs, and through lists, whose elements add no name.
  iceberg::ColumnPath path;
  FieldKind kind = FieldKind::kId;
  bool in_list = false;
};

/// By its present schema and properties, whether or not it has an index.
std::vector<IndicatorField> IndicatorFields(const iceberg::TableMetadata& table);

}  // namespace tarn::index
