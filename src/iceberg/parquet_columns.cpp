#include "iceberg/parquet_columns.h"

namespace tarn::iceberg {

std::optional<int> FieldIdOf(const parquet::ColumnDescriptor& column,
                             const std::optional<MappedField>& mapping) {
  if (const int id = column.schema_node()->field_id(); id >= 0) return id;
  const MappedField* field = mapping ? &*mapping : nullptr;
  const std::shared_ptr<parquet::schema::ColumnPath> path = column.path();
  for (const std::string& name : path->ToDotVector()) field = field == nullptr ? nullptr : field->Find(name);
  return field == nullptr ? std::nullopt : field->field_id;
}

bool HasOtherTimeUnit(const parquet::ColumnDescriptor& column) {
  const parquet::LogicalType& type = *column.logical_type();
  constexpr auto kMicros = parquet::LogicalType::TimeUnit::MICROS;
  if (type.is_timestamp())
    return static_cast<const parquet::TimestampLogicalType&>(type).time_unit() != kMicros;
  return type.is_time() && static_cast<const parquet::TimeLogicalType&>(type).time_unit() != kMicros;
}

}  // namespace tarn::iceberg
