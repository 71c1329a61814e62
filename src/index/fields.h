#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "iceberg/columns.h"
#include "iceberg/table_metadata.h"

namespace tarn::index {

inline constexpr const char* kEnabledProperty = "tarn.index.enabled";
/// Columns between commas, each with `:KIND` unless its name tells.
inline constexpr const char* kFieldsProperty = "tarn.index.fields";
inline constexpr const char* kExcludeProperty = "tarn.index.exclude";
inline constexpr const char* kWordsProperty = "tarn.index.words";
/// What the source's definition last said, so that an ALTER TABLE holds until it says something else.
inline constexpr const char* kDefinedProperty = "tarn.index.defined";

/// kAny may hold an indicator of any kind, as a DNS answer or an observable does.
enum class FieldKind : std::uint8_t { kAddress, kDomain, kHash, kUser, kId, kWords, kAny };

/// A text leaf that holds indicators, or free text.
struct IndicatorField {
  int field_id = 0;
  /// Through structs, and through lists, whose elements add no name.
  iceberg::ColumnPath path;
  FieldKind kind = FieldKind::kId;
  bool in_list = false;
};

/// By its present schema and properties, whether or not it has an index. Each field comes once, in the
/// schema's order. A field that was renamed still counts under its earlier names.
std::vector<IndicatorField> IndicatorFields(const iceberg::TableMetadata& table);

/// Whether the index is on. By default only log tables have one.
bool IsIndexed(const iceberg::TableMetadata& table);

/// Throws kInvalidSql if a property names an unknown kind, or a column that has never held text. One that
/// the table had `before` is let be.
void CheckIndexProperties(const iceberg::TableMetadata& table, const iceberg::TableMetadata* before);

/// As kFieldsProperty spells them, in the order of FieldKind.
const std::vector<std::string_view>& KindNames();

}  // namespace tarn::index
