#pragma once

#include <parquet/schema.h>

#include <memory>

#include "iceberg/schema.h"

namespace tarn::iceberg {

/// The most digits of a decimal that is stored as each kind of integer.
inline constexpr int kDigitsOfInt32 = 9;
inline constexpr int kDigitsOfInt64 = 18;

/// The spec's Parquet form of a schema, with field ids.
std::shared_ptr<parquet::schema::GroupNode> ToParquetSchema(const Schema& schema);

}  // namespace tarn::iceberg
