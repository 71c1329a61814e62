#pragma once

#include <parquet/schema.h>
#include <parquet/types.h>

#include <optional>

#include "iceberg/name_mapping.h"

// The columns of a Parquet file that any program may have written.
namespace tarn::iceberg {

/// The column's own id, or else the one that `mapping` gives to its path.
std::optional<int> FieldIdOf(const parquet::ColumnDescriptor& column,
                             const std::optional<MappedField>& mapping);

/// Whether it holds times or timestamps in another unit than Iceberg's microseconds, as an imported file may.
bool HasOtherTimeUnit(const parquet::ColumnDescriptor& column);

/// Calls `visit` with a value of Parquet's class for the physical type.
template <typename Visit>
void WithPhysicalType(parquet::Type::type type, Visit visit) {
  switch (type) {
    case parquet::Type::BOOLEAN:
      return visit(parquet::BooleanType());
    case parquet::Type::INT32:
      return visit(parquet::Int32Type());
    case parquet::Type::INT64:
      return visit(parquet::Int64Type());
    case parquet::Type::INT96:
      return visit(parquet::Int96Type());
    case parquet::Type::FLOAT:
      return visit(parquet::FloatType());
    case parquet::Type::DOUBLE:
      return visit(parquet::DoubleType());
    case parquet::Type::BYTE_ARRAY:
      return visit(parquet::ByteArrayType());
    default:
      return visit(parquet::FLBAType());
  }
}

}  // namespace tarn::iceberg
